about: A random timeline with the features quota, cron, disk.
scenario:
  name: random-040
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}}
  cluster:
    nodeGroups: [{name: node, count: 4, zones: [a, b]}]
    objects:
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: quota, namespace: quota}, spec: {replicas: 3, selector: {matchLabels: {app: quota}}, template: {metadata: {labels: {app: quota}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1, node-0]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1, node-0, node-3]}]}}]}}}}}}
      - {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota, namespace: quota}, spec: {hard: {count/pods: '2'}}}
      - {apiVersion: batch/v1, kind: CronJob, metadata: {name: cron, namespace: cron}, spec: {schedule: '* * * * *', concurrencyPolicy: Allow, jobTemplate: {spec: {template: {metadata: {labels: {app: cron}, annotations: {cluster-twin/run-time: 70s}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}, lifecycle: {preStop: {sleep: {seconds: 25}}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2, node-0]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2, node-0, node-1]}]}}]}}, terminationGracePeriodSeconds: 30, restartPolicy: Never}}}}, startingDeadlineSeconds: 12}}
      - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk.example.com}, spec: {attachRequired: true}}
      - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disk}, provisioner: disk.example.com, volumeBindingMode: WaitForFirstConsumer}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: disk}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: disk, namespace: disk}, spec: {selector: {matchLabels: {app: disk}}, maxUnavailable: 50%}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: disk, namespace: disk}, spec: {replicas: 1, selector: {matchLabels: {app: disk}}, template: {metadata: {labels: {app: disk}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2, node-3]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2, node-3, node-1]}]}}]}}, volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}, strategy: {type: Recreate}}}
  timeline:
    - {at: 19, action: cordon, node: node-2}
    - {at: 22, action: restart, workload: deployment/disk, namespace: disk}
    - {at: 25, action: restart, workload: deployment/quota, namespace: quota}
    - {at: 37, action: uncordon, node: node-2}
runs: 2
observed:
  - {at: 7, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0, node-3: 0}}
  - {at: 7, namespace: quota, workload: deployment/quota, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 2, node-2: 0, node-3: 0}}
  - {at: 14, namespace: disk, workload: deployment/disk, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 1, node-3: 0}}
  - {at: 21, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 1, node-3: 0}}
  - {at: 32, namespace: disk, workload: deployment/disk, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 0, node-2: 0, node-3: 0}}
  - {at: 70, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 1, node-3: 0}}
  - {at: 82, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 2, node-3: 0}}
  - {at: 91, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 1, node-3: 0}}
  - {at: 91, namespace: disk, workload: deployment/disk, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 0, node-2: 0, node-3: 0}}
  - {at: 91, namespace: quota, workload: deployment/quota, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 2, node-2: 0, node-3: 0}}
