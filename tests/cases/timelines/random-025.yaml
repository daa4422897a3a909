about: A random timeline with the features members, disk, quota.
scenario:
  name: random-025
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}}
  cluster:
    nodeGroups: [{name: node, count: 4, zones: [a]}]
    objects:
      - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk.example.com}, spec: {attachRequired: true}}
      - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disk}, provisioner: disk.example.com, volumeBindingMode: WaitForFirstConsumer}
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: members, namespace: members}, spec: {replicas: 3, selector: {matchLabels: {app: members}}, template: {metadata: {labels: {app: members}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-3]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-3, node-0]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-3, node-0, node-1]}]}}]}}}}, serviceName: members, podManagementPolicy: OrderedReady, volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, resources: {requests: {storage: 1Gi}}}}]}}
      - {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: node-0}, spec: {drivers: [{name: disk.example.com, nodeID: node-0, allocatable: {count: 2}}]}}
      - {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: node-1}, spec: {drivers: [{name: disk.example.com, nodeID: node-1, allocatable: {count: 2}}]}}
      - {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: node-2}, spec: {drivers: [{name: disk.example.com, nodeID: node-2, allocatable: {count: 2}}]}}
      - {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: node-3}, spec: {drivers: [{name: disk.example.com, nodeID: node-3, allocatable: {count: 2}}]}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: disk}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: disk, namespace: disk}, spec: {selector: {matchLabels: {app: disk}}, minAvailable: 2}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: disk, namespace: disk}, spec: {replicas: 1, selector: {matchLabels: {app: disk}}, template: {metadata: {labels: {app: disk}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-3]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-3, node-2]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-3, node-2, node-0]}]}}]}}, topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: disk}}}], volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}, strategy: {type: Recreate}}}
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: quota, namespace: quota}, spec: {replicas: 2, selector: {matchLabels: {app: quota}}, template: {metadata: {labels: {app: quota}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}, lifecycle: {preStop: {sleep: {seconds: 16}}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1, node-2]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1, node-2, node-0]}]}}]}}, terminationGracePeriodSeconds: 30}}, serviceName: quota, podManagementPolicy: Parallel}}
      - {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota, namespace: quota}, spec: {hard: {requests.cpu: 600m}}}
  timeline:
    - {at: 19, action: scale, workload: statefulset/quota, namespace: quota, replicas: 6}
    - {at: 22, action: scale, workload: deployment/disk, namespace: disk, replicas: 1}
    - {at: 25, action: scale, workload: statefulset/members, namespace: members, replicas: 5}
    - {at: 34, action: taint, node: node-3, add: ['repair=yes:NoExecute']}
    - {at: 49, action: patch, kind: ResourceQuota, namespace: quota, name: quota, patch: {spec: {hard: {requests.cpu: '10'}}}}
    - {at: 52, action: taint, node: node-3, remove: [repair]}
runs: 2
observed:
  - {at: 9, namespace: disk, workload: deployment/disk, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0, node-3: 1}}
  - {at: 12, namespace: quota, workload: statefulset/quota, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 2, node-2: 0, node-3: 0}}
  - {at: 26, namespace: quota, workload: statefulset/quota, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 3, node-2: 0, node-3: 0}}
  - {at: 28, namespace: disk, workload: deployment/disk, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0, node-3: 1}}
  - {at: 44, namespace: disk, workload: deployment/disk, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 1, node-3: 0}}
  - {at: 44, namespace: members, workload: statefulset/members, key: kubernetes.io/hostname, ready: 5, pending: 0, terminating: 0, domains: {node-0: 2, node-1: 2, node-2: 1, node-3: 0}}
  - {at: 47, namespace: quota, workload: statefulset/quota, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 3, node-2: 0, node-3: 0}}
  - {at: 62, namespace: quota, workload: statefulset/quota, key: kubernetes.io/hostname, ready: 6, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 6, node-2: 0, node-3: 0}}
  - {at: 64, namespace: disk, workload: deployment/disk, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 1, node-3: 0}}
  - {at: 64, namespace: members, workload: statefulset/members, key: kubernetes.io/hostname, ready: 5, pending: 0, terminating: 0, domains: {node-0: 2, node-1: 2, node-2: 1, node-3: 0}}
