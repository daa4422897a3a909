about: A random timeline with the features cron, quota, members.
scenario:
  name: random-045
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}, volumeAttach: 6}
  cluster:
    nodeGroups: [{name: node, count: 3, zones: [a, b]}]
    objects:
      - {apiVersion: batch/v1, kind: CronJob, metadata: {name: cron, namespace: cron}, spec: {schedule: '* * * * *', concurrencyPolicy: Forbid, jobTemplate: {spec: {template: {metadata: {labels: {app: cron}, annotations: {cluster-twin/shutdown: 40s, cluster-twin/run-time: 70s}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0, node-2]}]}}]}}, terminationGracePeriodSeconds: 20, restartPolicy: Never}}}}}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: quota, namespace: quota}, spec: {replicas: 2, selector: {matchLabels: {app: quota}}, template: {metadata: {labels: {app: quota}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1, node-0]}]}}]}}, topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: quota}}}]}}, strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}}}
      - {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota, namespace: quota}, spec: {hard: {pods: '1'}}}
      - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk.example.com}, spec: {attachRequired: true}}
      - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disk}, provisioner: disk.example.com, volumeBindingMode: WaitForFirstConsumer}
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: members, namespace: members}, spec: {selector: {matchLabels: {app: members}}, minAvailable: 1}}
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: members, namespace: members}, spec: {replicas: 2, selector: {matchLabels: {app: members}}, template: {metadata: {labels: {app: members}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0, node-1]}]}}]}}}}, serviceName: members, podManagementPolicy: Parallel, volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, resources: {requests: {storage: 1Gi}}}}]}}
  timeline:
    - {at: 10, action: restart, workload: statefulset/members, namespace: members}
    - {at: 19, action: restart, workload: deployment/quota, namespace: quota}
    - {at: 25, action: drain, node: node-0}
    - {at: 34, action: patch, kind: ResourceQuota, namespace: quota, name: quota, patch: {spec: {hard: {pods: '10'}}}}
runs: 2
observed:
  - {at: 7, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 7, namespace: quota, workload: deployment/quota, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1, node-2: 0}}
  - {at: 21, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 0, node-2: 0}}
  - {at: 30, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 1, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 35, namespace: quota, workload: deployment/quota, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1, node-2: 0}}
  - {at: 41, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 1, domains: {node-0: 0, node-1: 0, node-2: 1}}
  - {at: 49, namespace: quota, workload: deployment/quota, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1, node-2: 1}}
  - {at: 50, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 1}}
  - {at: 67, namespace: members, workload: statefulset/members, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 2}}
  - {at: 91, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 1}}
  - {at: 91, namespace: members, workload: statefulset/members, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 2}}
  - {at: 91, namespace: quota, workload: deployment/quota, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1, node-2: 1}}
