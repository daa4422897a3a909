about: A random timeline with the features quota, limits, autoscaled.
scenario:
  name: random-016
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}}
  cluster:
    nodeGroups: [{name: node, count: 3, zones: [a, b]}]
    objects:
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: quota, namespace: quota}, spec: {replicas: 3, selector: {matchLabels: {app: quota}}, template: {metadata: {labels: {app: quota}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}, lifecycle: {preStop: {sleep: {seconds: 12}}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0, node-1]}]}}]}}, terminationGracePeriodSeconds: 12}}}}
      - {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota, namespace: quota}, spec: {hard: {pods: '2'}}}
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: limits, namespace: limits}, spec: {replicas: 4, selector: {matchLabels: {app: limits}}, template: {metadata: {labels: {app: limits}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2, node-0]}]}}]}}}}, serviceName: limits, podManagementPolicy: Parallel}}
      - {apiVersion: v1, kind: LimitRange, metadata: {name: limits, namespace: limits}, spec: {limits: [{type: Container, defaultRequest: {memory: 7Gi}}]}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: autoscaled, namespace: autoscaled}, spec: {replicas: 3, selector: {matchLabels: {app: autoscaled}}, template: {metadata: {labels: {app: autoscaled}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2, node-0]}]}}]}}}}}}
      - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: autoscaled, namespace: autoscaled}, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: autoscaled}, minReplicas: 1, maxReplicas: 9, metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]}}
  timeline:
    - {at: 7, action: apply, objects: [{apiVersion: apps/v1, kind: Deployment, metadata: {name: quota, namespace: quota}, spec: {replicas: 3, selector: {matchLabels: {app: quota}}, template: {metadata: {labels: {app: quota}}, spec: {containers: [{name: main, image: 'app:2', resources: {requests: {cpu: 300m}}, lifecycle: {preStop: {sleep: {seconds: 12}}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0, node-1]}]}}]}}, terminationGracePeriodSeconds: 12}}}}]}
    - {at: 10, action: crash, workload: deployment/autoscaled, namespace: autoscaled, for: 28, optional: true}
    - {at: 19, action: taint, node: node-2, add: ['repair=yes:NoExecute']}
    - {at: 22, action: apply, objects: [{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: limits, namespace: limits}, spec: {replicas: 4, selector: {matchLabels: {app: limits}}, template: {metadata: {labels: {app: limits}}, spec: {containers: [{name: main, image: 'app:2', resources: {requests: {cpu: 300m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2, node-0]}]}}]}}}}, serviceName: limits, podManagementPolicy: Parallel}}]}
    - {at: 34, action: load, workload: deployment/autoscaled, namespace: autoscaled, cpu: 560m}
    - {at: 40, action: taint, node: node-2, remove: [repair]}
    - {at: 52, action: load, workload: deployment/autoscaled, namespace: autoscaled, cpu: 170m}
runs: 2
observed:
  - {at: 8, namespace: limits, workload: statefulset/limits, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 2, node-1: 0, node-2: 2}}
  - {at: 8, namespace: quota, workload: deployment/quota, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 2, node-1: 0, node-2: 0}}
  - {at: 16, namespace: autoscaled, workload: deployment/autoscaled, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 3}}
  - {at: 16, namespace: limits, workload: statefulset/limits, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 2, node-1: 0, node-2: 2}}
  - {at: 30, namespace: autoscaled, workload: deployment/autoscaled, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 3, node-1: 0, node-2: 0}}
  - {at: 41, namespace: autoscaled, workload: deployment/autoscaled, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 3, node-1: 0, node-2: 0}}
  - {at: 43, namespace: limits, workload: statefulset/limits, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 2, node-1: 2, node-2: 0}}
  - {at: 52, namespace: autoscaled, workload: deployment/autoscaled, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 3, node-1: 0, node-2: 1}}
  - {at: 64, namespace: autoscaled, workload: deployment/autoscaled, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 3, node-1: 0, node-2: 1}}
  - {at: 64, namespace: limits, workload: statefulset/limits, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 2, node-1: 2, node-2: 0}}
  - {at: 64, namespace: quota, workload: deployment/quota, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 2, node-1: 0, node-2: 0}}
