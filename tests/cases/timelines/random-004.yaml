about: A random timeline with the features quota, autoscaled, behavior.
scenario:
  name: random-004
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}}
  cluster:
    nodeGroups: [{name: node, count: 3, zones: [a]}]
    objects:
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: quota, namespace: quota}, spec: {replicas: 2, selector: {matchLabels: {app: quota}}, template: {metadata: {labels: {app: quota}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0, node-2]}]}}]}}, topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: quota}}}]}}}}
      - {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota, namespace: quota}, spec: {hard: {pods: '2'}}}
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: autoscaled, namespace: autoscaled}, spec: {replicas: 2, selector: {matchLabels: {app: autoscaled}}, template: {metadata: {labels: {app: autoscaled}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}, lifecycle: {preStop: {sleep: {seconds: 20}}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1, node-2]}]}}]}}, terminationGracePeriodSeconds: 20, topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: autoscaled}}}]}}, serviceName: autoscaled, podManagementPolicy: Parallel}}
      - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: autoscaled, namespace: autoscaled}, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: autoscaled}, minReplicas: 1, maxReplicas: 6, metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]}}
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: behavior, namespace: behavior}, spec: {selector: {matchLabels: {app: behavior}}, maxUnavailable: 1}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: behavior, namespace: behavior}, spec: {replicas: 2, selector: {matchLabels: {app: behavior}}, template: {metadata: {labels: {app: behavior}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1, node-2]}]}}]}}}}, strategy: {type: Recreate}}}
      - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: behavior, namespace: behavior}, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: behavior}, minReplicas: 2, maxReplicas: 9, metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}], behavior: {scaleDown: {stabilizationWindowSeconds: 20, selectPolicy: Min, policies: [{type: Pods, value: 2, periodSeconds: 20}]}}}}
  timeline:
    - {at: 7, action: load, workload: statefulset/autoscaled, namespace: autoscaled, cpu: 560m}
    - {at: 10, action: scale, workload: deployment/quota, namespace: quota, replicas: 5}
    - {at: 22, action: load, workload: deployment/behavior, namespace: behavior, cpu: 870m}
    - {at: 34, action: scale, workload: deployment/behavior, namespace: behavior, replicas: 6}
    - {at: 37, action: load, workload: statefulset/autoscaled, namespace: autoscaled, cpu: 170m}
    - {at: 40, action: load, workload: deployment/behavior, namespace: behavior, cpu: 170m}
    - {at: 52, action: drain, node: node-0}
runs: 2
observed:
  - {at: 6, namespace: quota, workload: deployment/quota, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 0, node-2: 1}}
  - {at: 7, namespace: behavior, workload: deployment/behavior, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 2, node-2: 0}}
  - {at: 9, namespace: autoscaled, workload: statefulset/autoscaled, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1, node-2: 1}}
  - {at: 22, namespace: autoscaled, workload: statefulset/autoscaled, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 2, node-2: 1}}
  - {at: 26, namespace: behavior, workload: deployment/behavior, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 2, node-2: 0}}
  - {at: 37, namespace: behavior, workload: deployment/behavior, key: kubernetes.io/hostname, ready: 6, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 6, node-2: 0}}
  - {at: 48, namespace: autoscaled, workload: statefulset/autoscaled, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 2, node-2: 1}}
  - {at: 48, namespace: quota, workload: deployment/quota, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 0, node-2: 1}}
  - {at: 56, namespace: behavior, workload: deployment/behavior, key: kubernetes.io/hostname, ready: 6, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 6, node-2: 0}}
  - {at: 61, namespace: autoscaled, workload: statefulset/autoscaled, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 1, domains: {node-0: 0, node-1: 2, node-2: 1}}
  - {at: 62, namespace: quota, workload: deployment/quota, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1, node-2: 1}}
