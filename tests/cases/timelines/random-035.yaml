about: A random timeline with the features limits, slow, priority.
scenario:
  name: random-035
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}}
  cluster:
    nodeGroups: [{name: node, count: 3, zones: [a]}]
    objects:
      - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: rank-3}, value: 300}
      - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: rank-2}, value: 200}
      - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: rank-1}, value: 100}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: limits, namespace: limits}, spec: {replicas: 3, selector: {matchLabels: {app: limits}}, template: {metadata: {labels: {app: limits}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1, node-0]}]}}]}}, priorityClassName: rank-1}}}}
      - {apiVersion: v1, kind: LimitRange, metadata: {name: limits, namespace: limits}, spec: {limits: [{type: Container, max: {cpu: 250m}}]}}
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: slow, namespace: slow}, spec: {selector: {matchLabels: {app: slow}}, maxUnavailable: 1}}
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: slow, namespace: slow}, spec: {replicas: 2, selector: {matchLabels: {app: slow}}, template: {metadata: {labels: {app: slow}, annotations: {cluster-twin/shutdown: 40s}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}, lifecycle: {preStop: {sleep: {seconds: 16}}}, readinessProbe: {tcpSocket: {port: 80}, initialDelaySeconds: 11}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1, node-2]}]}}]}}, terminationGracePeriodSeconds: 30, topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: slow}}}], priorityClassName: rank-2}}, serviceName: slow, podManagementPolicy: Parallel}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: priority, namespace: priority}, spec: {replicas: 0, selector: {matchLabels: {app: priority}}, template: {metadata: {labels: {app: priority}, annotations: {cluster-twin/shutdown: 40s}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 3900m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2, node-1]}]}}]}}, terminationGracePeriodSeconds: 30, nodeSelector: {kubernetes.io/hostname: node-2}, priorityClassName: rank-3}}}}
  timeline:
    - {at: 19, action: delete, kind: Pod, namespace: limits, selector: app=limits, optional: true}
    - {at: 22, action: drain, node: node-1}
    - {at: 25, action: crash, workload: statefulset/slow, namespace: slow, for: 28, optional: true}
    - {at: 37, action: scale, workload: deployment/priority, namespace: priority, replicas: 1}
    - {at: 40, action: uncordon, node: node-1}
runs: 2
observed:
  - {at: 4, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 7, namespace: slow, workload: statefulset/slow, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1, node-2: 1}}
  - {at: 11, namespace: limits, workload: deployment/limits, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 3, node-2: 0}}
  - {at: 17, namespace: slow, workload: statefulset/slow, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1, node-2: 1}}
  - {at: 29, namespace: limits, workload: deployment/limits, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 3, node-1: 0, node-2: 0}}
  - {at: 32, namespace: slow, workload: statefulset/slow, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 1, domains: {node-0: 0, node-1: 0, node-2: 1}}
  - {at: 33, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 42, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 0, pending: 1, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 45, namespace: slow, workload: statefulset/slow, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 2, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 59, namespace: slow, workload: statefulset/slow, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 1, domains: {node-0: 0, node-1: 1, node-2: 0}}
  - {at: 63, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 0, pending: 1, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 64, namespace: limits, workload: deployment/limits, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 3, node-1: 0, node-2: 0}}
