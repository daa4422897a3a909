about: A random timeline with the features members, slow, limits.
scenario:
  name: random-001
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}, volumeAttach: 6}
  cluster:
    nodeGroups: [{name: node, count: 3, zones: [a]}]
    objects:
      - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk.example.com}, spec: {attachRequired: true}}
      - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disk}, provisioner: disk.example.com, volumeBindingMode: WaitForFirstConsumer}
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: members, namespace: members}, spec: {selector: {matchLabels: {app: members}}, maxUnavailable: 50%}}
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: members, namespace: members}, spec: {replicas: 3, selector: {matchLabels: {app: members}}, template: {metadata: {labels: {app: members}, annotations: {cluster-twin/shutdown: 40s}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1, node-2]}]}}]}}, terminationGracePeriodSeconds: 12}}, serviceName: members, podManagementPolicy: OrderedReady, volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, resources: {requests: {storage: 1Gi}}}}]}}
      - {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: node-0}, spec: {drivers: [{name: disk.example.com, nodeID: node-0, allocatable: {count: 1}}]}}
      - {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: node-1}, spec: {drivers: [{name: disk.example.com, nodeID: node-1, allocatable: {count: 1}}]}}
      - {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: node-2}, spec: {drivers: [{name: disk.example.com, nodeID: node-2, allocatable: {count: 1}}]}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: slow, namespace: slow}, spec: {replicas: 2, selector: {matchLabels: {app: slow}}, template: {metadata: {labels: {app: slow}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}, lifecycle: {preStop: {sleep: {seconds: 16}}}, readinessProbe: {tcpSocket: {port: 80}, initialDelaySeconds: 11}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2, node-0]}]}}]}}, terminationGracePeriodSeconds: 20}}}}
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: limits, namespace: limits}, spec: {selector: {matchLabels: {app: limits}}, minAvailable: 2}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: limits, namespace: limits}, spec: {replicas: 4, selector: {matchLabels: {app: limits}}, template: {metadata: {labels: {app: limits}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2, node-0]}]}}]}}, topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: limits}}}]}}, strategy: {type: Recreate}}}
  timeline:
    - {at: 7, action: restart, workload: statefulset/members, namespace: members}
    - {at: 10, action: delete, kind: Pod, namespace: slow, selector: app=slow, optional: true}
    - {at: 22, action: apply, objects: [{apiVersion: v1, kind: LimitRange, metadata: {name: limits, namespace: limits}, spec: {limits: [{type: Pod, max: {cpu: '1'}}]}}]}
    - {at: 37, action: cordon, node: node-2}
    - {at: 49, action: scale, workload: deployment/limits, namespace: limits, replicas: 5}
runs: 2
observed:
  - {at: 8, namespace: limits, workload: deployment/limits, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 1, node-2: 2}}
  - {at: 17, namespace: slow, workload: deployment/slow, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 2, domains: {node-0: 0, node-1: 0, node-2: 2}}
  - {at: 32, namespace: slow, workload: deployment/slow, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 2}}
  - {at: 64, namespace: limits, workload: deployment/limits, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 1, node-2: 2}}
  - {at: 64, namespace: members, workload: statefulset/members, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 1, node-2: 1}}
  - {at: 64, namespace: slow, workload: deployment/slow, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 2}}
