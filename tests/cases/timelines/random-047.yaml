about: A random timeline with the features behavior, autoscaled, priority.
scenario:
  name: random-047
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}, nodeMonitorGracePeriod: 20}
  cluster:
    nodeGroups: [{name: node, count: 3, zones: [a, b]}]
    objects:
      - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: rank-3}, value: 300}
      - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: rank-2}, value: 200}
      - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: rank-1}, value: 100}
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: behavior, namespace: behavior}, spec: {replicas: 3, selector: {matchLabels: {app: behavior}}, template: {metadata: {labels: {app: behavior}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1, node-0]}]}}]}}, tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 5}], priorityClassName: rank-1}}, serviceName: behavior, podManagementPolicy: Parallel}}
      - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: behavior, namespace: behavior}, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: behavior}, minReplicas: 1, maxReplicas: 6, metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}], behavior: {scaleDown: {stabilizationWindowSeconds: 0, selectPolicy: Min, policies: [{type: Pods, value: 2, periodSeconds: 10}, {type: Percent, value: 50, periodSeconds: 20}]}, scaleUp: {stabilizationWindowSeconds: 0, selectPolicy: Max, policies: [{type: Pods, value: 1, periodSeconds: 10}]}}}}
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: autoscaled, namespace: autoscaled}, spec: {replicas: 2, selector: {matchLabels: {app: autoscaled}}, template: {metadata: {labels: {app: autoscaled}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0, node-1]}]}}]}}, tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 0}], priorityClassName: rank-2}}, serviceName: autoscaled, podManagementPolicy: Parallel}}
      - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: autoscaled, namespace: autoscaled}, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: autoscaled}, minReplicas: 3, maxReplicas: 6, metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: priority, namespace: priority}, spec: {replicas: 0, selector: {matchLabels: {app: priority}}, template: {metadata: {labels: {app: priority}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 3700m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2, node-0]}]}}]}}, tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 5}], nodeSelector: {kubernetes.io/hostname: node-2}, priorityClassName: rank-3}}}}
  timeline:
    - {at: 7, action: load, workload: statefulset/autoscaled, namespace: autoscaled, cpu: 560m}
    - {at: 10, action: load, workload: statefulset/behavior, namespace: behavior, cpu: 870m}
    - {at: 19, action: crash, workload: statefulset/behavior, namespace: behavior, for: 28, optional: true}
    - {at: 22, action: load, workload: statefulset/behavior, namespace: behavior, cpu: 60m}
    - {at: 23, action: fail, node: node-1}
    - {at: 82, action: delete, kind: Pod, namespace: autoscaled, node: node-1, force: true, optional: true}
runs: 2
observed:
  - {at: 4, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 8, namespace: behavior, workload: statefulset/behavior, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 3, node-2: 0}}
  - {at: 9, namespace: autoscaled, workload: statefulset/autoscaled, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 2, node-1: 0, node-2: 0}}
  - {at: 23, namespace: autoscaled, workload: statefulset/autoscaled, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 3, node-1: 0, node-2: 0}}
  - {at: 48, namespace: autoscaled, workload: statefulset/autoscaled, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 4, node-1: 0, node-2: 0}}
  - {at: 60, namespace: behavior, workload: statefulset/behavior, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 4, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 105, namespace: autoscaled, workload: statefulset/autoscaled, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 4, node-1: 0, node-2: 0}}
  - {at: 105, namespace: behavior, workload: statefulset/behavior, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 4, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 105, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0}}
