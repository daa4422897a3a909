about: A random timeline with the features slow, members, priority.
scenario:
  name: random-038
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}}
  cluster:
    nodeGroups: [{name: node, count: 4, zones: [a]}]
    objects:
      - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: rank-3}, value: 300}
      - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: rank-2}, value: 200}
      - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: rank-1}, value: 100}
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: slow, namespace: slow}, spec: {selector: {matchLabels: {app: slow}}, minAvailable: 2}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: slow, namespace: slow}, spec: {replicas: 4, selector: {matchLabels: {app: slow}}, template: {metadata: {labels: {app: slow}, annotations: {cluster-twin/shutdown: 11s}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-3]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-3, node-1]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-3, node-1, node-0]}]}}]}}, terminationGracePeriodSeconds: 12, priorityClassName: rank-1}}, strategy: {type: Recreate}}}
      - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk.example.com}, spec: {attachRequired: true}}
      - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disk}, provisioner: disk.example.com, volumeBindingMode: WaitForFirstConsumer}
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: members, namespace: members}, spec: {selector: {matchLabels: {app: members}}, minAvailable: 2}}
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: members, namespace: members}, spec: {replicas: 2, selector: {matchLabels: {app: members}}, template: {metadata: {labels: {app: members}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-3]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-3, node-1]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-3, node-1, node-0]}]}}]}}, priorityClassName: rank-2}}, serviceName: members, podManagementPolicy: OrderedReady, volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, resources: {requests: {storage: 1Gi}}}}]}}
      - {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: node-0}, spec: {drivers: [{name: disk.example.com, nodeID: node-0, allocatable: {count: 1}}]}}
      - {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: node-1}, spec: {drivers: [{name: disk.example.com, nodeID: node-1, allocatable: {count: 1}}]}}
      - {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: node-2}, spec: {drivers: [{name: disk.example.com, nodeID: node-2, allocatable: {count: 1}}]}}
      - {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: node-3}, spec: {drivers: [{name: disk.example.com, nodeID: node-3, allocatable: {count: 1}}]}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: priority, namespace: priority}, spec: {replicas: 0, selector: {matchLabels: {app: priority}}, template: {metadata: {labels: {app: priority}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 3900m}}, lifecycle: {preStop: {sleep: {seconds: 10}}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-3]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-3, node-1]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-3, node-1, node-2]}]}}]}}, terminationGracePeriodSeconds: 20, topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: priority}}}], nodeSelector: {kubernetes.io/hostname: node-3}, priorityClassName: rank-3}}}}
  timeline:
    - {at: 7, action: scale, workload: deployment/priority, namespace: priority, replicas: 1}
    - {at: 22, action: apply, objects: [{apiVersion: apps/v1, kind: Deployment, metadata: {name: slow, namespace: slow}, spec: {replicas: 4, selector: {matchLabels: {app: slow}}, template: {metadata: {labels: {app: slow}, annotations: {cluster-twin/shutdown: 11s}}, spec: {containers: [{name: main, image: 'app:2', resources: {requests: {cpu: 300m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-3]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-3, node-1]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-3, node-1, node-0]}]}}]}}, terminationGracePeriodSeconds: 12}}, strategy: {type: Recreate}}}]}
    - {at: 25, action: restart, workload: statefulset/members, namespace: members}
    - {at: 34, action: taint, node: node-3, add: ['repair=yes:NoExecute']}
    - {at: 52, action: taint, node: node-3, remove: [repair]}
runs: 2
observed:
  - {at: 13, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 0, pending: 1, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0, node-3: 0}}
  - {at: 14, namespace: slow, workload: deployment/slow, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 4, domains: {node-0: 0, node-1: 4, node-2: 0, node-3: 0}}
  - {at: 28, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0, node-3: 1}}
  - {at: 28, namespace: slow, workload: deployment/slow, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 4, domains: {node-0: 0, node-1: 0, node-2: 0, node-3: 0}}
  - {at: 39, namespace: members, workload: statefulset/members, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1, node-2: 1, node-3: 0}}
  - {at: 40, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 0, pending: 1, terminating: 1, domains: {node-0: 0, node-1: 0, node-2: 0, node-3: 0}}
  - {at: 41, namespace: slow, workload: deployment/slow, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 4, node-2: 0, node-3: 0}}
  - {at: 62, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0, node-3: 1}}
  - {at: 64, namespace: members, workload: statefulset/members, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1, node-2: 1, node-3: 0}}
  - {at: 64, namespace: slow, workload: deployment/slow, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 4, node-2: 0, node-3: 0}}
