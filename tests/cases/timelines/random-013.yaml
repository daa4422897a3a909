about: A random timeline with the features members, finalizer, priority.
scenario:
  name: random-013
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}}
  cluster:
    nodeGroups: [{name: node, count: 3, zones: [a]}]
    objects:
      - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: rank-3}, value: 300}
      - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: rank-2}, value: 200}
      - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: rank-1}, value: 100}
      - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk.example.com}, spec: {attachRequired: true}}
      - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disk}, provisioner: disk.example.com, volumeBindingMode: WaitForFirstConsumer}
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: members, namespace: members}, spec: {replicas: 2, selector: {matchLabels: {app: members}}, template: {metadata: {labels: {app: members}, annotations: {cluster-twin/shutdown: 11s}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0, node-2]}]}}]}}, terminationGracePeriodSeconds: 12, priorityClassName: rank-1}}, serviceName: members, podManagementPolicy: OrderedReady, volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, resources: {requests: {storage: 1Gi}}}}]}}
      - {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: node-0}, spec: {drivers: [{name: disk.example.com, nodeID: node-0, allocatable: {count: 2}}]}}
      - {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: node-1}, spec: {drivers: [{name: disk.example.com, nodeID: node-1, allocatable: {count: 2}}]}}
      - {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: node-2}, spec: {drivers: [{name: disk.example.com, nodeID: node-2, allocatable: {count: 2}}]}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: finalizer, namespace: finalizer}, spec: {replicas: 2, selector: {matchLabels: {app: finalizer}}, template: {metadata: {labels: {app: finalizer}, finalizers: [example.com/hold]}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1, node-2]}]}}]}}, priorityClassName: rank-2}}, strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: priority, namespace: priority}, spec: {replicas: 0, selector: {matchLabels: {app: priority}}, template: {metadata: {labels: {app: priority}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 3700m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1, node-2]}]}}]}}, nodeSelector: {kubernetes.io/hostname: node-1}, priorityClassName: rank-3}}}}
  timeline:
    - {at: 7, action: apply, objects: [{apiVersion: apps/v1, kind: Deployment, metadata: {name: finalizer, namespace: finalizer}, spec: {replicas: 2, selector: {matchLabels: {app: finalizer}}, template: {metadata: {labels: {app: finalizer}, finalizers: [example.com/hold]}, spec: {containers: [{name: main, image: 'app:2', resources: {requests: {cpu: 300m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1, node-2]}]}}]}}}}, strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}}}]}
    - {at: 22, action: restart, workload: statefulset/members, namespace: members}
    - {at: 25, action: scale, workload: deployment/priority, namespace: priority, replicas: 1}
    - {at: 49, action: drain, node: node-0}
runs: 2
observed:
  - {at: 4, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 14, namespace: members, workload: statefulset/members, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 2, node-1: 0, node-2: 0}}
  - {at: 19, namespace: finalizer, workload: deployment/finalizer, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 2, domains: {node-0: 0, node-1: 2, node-2: 0}}
  - {at: 21, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 32, namespace: finalizer, workload: deployment/finalizer, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 3, domains: {node-0: 0, node-1: 1, node-2: 1}}
  - {at: 33, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1, node-2: 0}}
  - {at: 62, namespace: members, workload: statefulset/members, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 2}}
  - {at: 64, namespace: finalizer, workload: deployment/finalizer, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 3, domains: {node-0: 0, node-1: 1, node-2: 1}}
  - {at: 64, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1, node-2: 0}}
