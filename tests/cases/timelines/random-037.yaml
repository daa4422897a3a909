about: A random timeline with the features members, cron, priority.
scenario:
  name: random-037
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}, volumeAttach: 6}
  cluster:
    nodeGroups: [{name: node, count: 2, zones: [a]}]
    objects:
      - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: rank-3}, value: 300}
      - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: rank-2}, value: 200}
      - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: rank-1}, value: 100}
      - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk.example.com}, spec: {attachRequired: true}}
      - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disk}, provisioner: disk.example.com, volumeBindingMode: WaitForFirstConsumer}
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: members, namespace: members}, spec: {replicas: 3, selector: {matchLabels: {app: members}}, template: {metadata: {labels: {app: members}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}]}}, priorityClassName: rank-1}}, serviceName: members, podManagementPolicy: Parallel, volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, resources: {requests: {storage: 1Gi}}}}]}}
      - {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: node-0}, spec: {drivers: [{name: disk.example.com, nodeID: node-0, allocatable: {count: 1}}]}}
      - {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: node-1}, spec: {drivers: [{name: disk.example.com, nodeID: node-1, allocatable: {count: 1}}]}}
      - {apiVersion: batch/v1, kind: CronJob, metadata: {name: cron, namespace: cron}, spec: {schedule: '* * * * *', concurrencyPolicy: Allow, jobTemplate: {spec: {template: {metadata: {labels: {app: cron}, annotations: {cluster-twin/run-time: 70s}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}]}}, restartPolicy: Never, priorityClassName: rank-2}}}}}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: priority, namespace: priority}, spec: {replicas: 0, selector: {matchLabels: {app: priority}}, template: {metadata: {labels: {app: priority}, annotations: {cluster-twin/startup: 11s}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 3900m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}]}}, topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: priority}}}], nodeSelector: {kubernetes.io/hostname: node-1}, priorityClassName: rank-3}}, strategy: {type: Recreate}}}
  timeline:
    - {at: 19, action: scale, workload: deployment/priority, namespace: priority, replicas: 1}
    - {at: 22, action: scale, workload: statefulset/members, namespace: members, replicas: 1}
    - {at: 25, action: drain, node: node-0}
runs: 2
observed:
  - {at: 4, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0}}
  - {at: 7, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0}}
  - {at: 15, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0}}
  - {at: 26, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1}}
  - {at: 28, namespace: members, workload: statefulset/members, key: kubernetes.io/hostname, ready: 0, pending: 1, terminating: 0, domains: {node-0: 0, node-1: 0}}
  - {at: 33, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 0, pending: 1, terminating: 0, domains: {node-0: 0, node-1: 0}}
  - {at: 36, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1}}
  - {at: 70, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 0, pending: 1, terminating: 0, domains: {node-0: 0, node-1: 0}}
  - {at: 79, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 0, pending: 2, terminating: 0, domains: {node-0: 0, node-1: 0}}
  - {at: 91, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 0, pending: 2, terminating: 0, domains: {node-0: 0, node-1: 0}}
  - {at: 91, namespace: members, workload: statefulset/members, key: kubernetes.io/hostname, ready: 0, pending: 1, terminating: 0, domains: {node-0: 0, node-1: 0}}
  - {at: 91, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1}}
