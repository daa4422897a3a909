about: A random timeline with the features autoscaled, slow, behavior.
scenario:
  name: random-043
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}}
  cluster:
    nodeGroups: [{name: node, count: 2, zones: [a]}]
    objects:
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: autoscaled, namespace: autoscaled}, spec: {replicas: 3, selector: {matchLabels: {app: autoscaled}}, template: {metadata: {labels: {app: autoscaled}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}]}}}}, serviceName: autoscaled, podManagementPolicy: Parallel}}
      - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: autoscaled, namespace: autoscaled}, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: autoscaled}, minReplicas: 1, maxReplicas: 6, metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]}}
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: slow, namespace: slow}, spec: {selector: {matchLabels: {app: slow}}, maxUnavailable: 1}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: slow, namespace: slow}, spec: {replicas: 4, selector: {matchLabels: {app: slow}}, template: {metadata: {labels: {app: slow}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}, startupProbe: {tcpSocket: {port: 80}, initialDelaySeconds: 11}, lifecycle: {preStop: {sleep: {seconds: 25}}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}]}}, terminationGracePeriodSeconds: 30}}}}
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: behavior, namespace: behavior}, spec: {replicas: 3, selector: {matchLabels: {app: behavior}}, template: {metadata: {labels: {app: behavior}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}]}}}}, serviceName: behavior, podManagementPolicy: OrderedReady}}
      - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: behavior, namespace: behavior}, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: behavior}, minReplicas: 1, maxReplicas: 9, metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}], behavior: {scaleDown: {stabilizationWindowSeconds: 0, selectPolicy: Min, policies: [{type: Percent, value: 50, periodSeconds: 20}, {type: Pods, value: 2, periodSeconds: 10}]}, scaleUp: {stabilizationWindowSeconds: 0, selectPolicy: Min, policies: [{type: Pods, value: 2, periodSeconds: 20}]}}}}
  timeline:
    - {at: 7, action: restart, workload: deployment/slow, namespace: slow}
    - {at: 10, action: load, workload: statefulset/autoscaled, namespace: autoscaled, cpu: 340m}
    - {at: 19, action: restart, workload: statefulset/autoscaled, namespace: autoscaled}
    - {at: 22, action: load, workload: statefulset/autoscaled, namespace: autoscaled, cpu: 170m}
    - {at: 25, action: load, workload: statefulset/behavior, namespace: behavior, cpu: 560m}
    - {at: 37, action: cordon, node: node-0}
    - {at: 40, action: scale, workload: statefulset/behavior, namespace: behavior, replicas: 4}
    - {at: 49, action: load, workload: statefulset/behavior, namespace: behavior, cpu: 1100m}
runs: 2
observed:
  - {at: 6, namespace: autoscaled, workload: statefulset/autoscaled, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 3, node-1: 0}}
  - {at: 11, namespace: behavior, workload: statefulset/behavior, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 3, node-1: 0}}
  - {at: 15, namespace: autoscaled, workload: statefulset/autoscaled, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 3, node-1: 0}}
  - {at: 26, namespace: behavior, workload: statefulset/behavior, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 3, node-1: 0}}
  - {at: 34, namespace: autoscaled, workload: statefulset/autoscaled, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 3, node-1: 0}}
  - {at: 37, namespace: behavior, workload: statefulset/behavior, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 4, node-1: 0}}
  - {at: 39, namespace: slow, workload: deployment/slow, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 3, domains: {node-0: 0, node-1: 4}}
  - {at: 51, namespace: slow, workload: deployment/slow, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 1, domains: {node-0: 0, node-1: 4}}
  - {at: 56, namespace: behavior, workload: statefulset/behavior, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 4, node-1: 0}}
  - {at: 63, namespace: slow, workload: deployment/slow, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 4}}
  - {at: 64, namespace: autoscaled, workload: statefulset/autoscaled, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 3, node-1: 0}}
