about: A random timeline with the features job, finalizer, disk.
scenario:
  name: random-034
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}}
  cluster:
    nodeGroups: [{name: node, count: 3, zones: [a]}]
    objects:
      - {apiVersion: batch/v1, kind: Job, metadata: {name: job, namespace: job}, spec: {template: {metadata: {labels: {app: job}, annotations: {cluster-twin/run-time: 41s}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1, node-0]}]}}]}}, restartPolicy: Never}}, parallelism: 1, completions: 2, completionMode: Indexed, backoffLimit: 0}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: finalizer, namespace: finalizer}, spec: {replicas: 2, selector: {matchLabels: {app: finalizer}}, template: {metadata: {labels: {app: finalizer}, finalizers: [example.com/hold]}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2, node-1]}]}}]}}}}, strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}}}
      - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk.example.com}, spec: {attachRequired: true}}
      - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disk}, provisioner: disk.example.com, volumeBindingMode: WaitForFirstConsumer}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: disk}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: disk, namespace: disk}, spec: {replicas: 1, selector: {matchLabels: {app: disk}}, template: {metadata: {labels: {app: disk}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0, node-2]}]}}]}}, volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}}}
  timeline:
    - {at: 10, action: restart, workload: deployment/disk, namespace: disk}
    - {at: 22, action: delete, kind: Pod, namespace: job, selector: app=job, optional: true}
    - {at: 34, action: delete, kind: Pod, namespace: finalizer, selector: app=finalizer, optional: true}
    - {at: 40, action: drain, node: node-2}
runs: 2
observed:
  - {at: 6, namespace: job, workload: job/job, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1, node-2: 0}}
  - {at: 7, namespace: finalizer, workload: deployment/finalizer, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 2}}
  - {at: 17, namespace: job, workload: job/job, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1, node-2: 0}}
  - {at: 18, namespace: disk, workload: deployment/disk, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 0, node-2: 0}}
  - {at: 28, namespace: job, workload: job/job, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 29, namespace: finalizer, workload: deployment/finalizer, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 2}}
  - {at: 47, namespace: finalizer, workload: deployment/finalizer, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 4, domains: {node-0: 0, node-1: 2, node-2: 0}}
  - {at: 64, namespace: disk, workload: deployment/disk, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 0, node-2: 0}}
  - {at: 64, namespace: finalizer, workload: deployment/finalizer, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 4, domains: {node-0: 0, node-1: 2, node-2: 0}}
  - {at: 64, namespace: job, workload: job/job, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0}}
