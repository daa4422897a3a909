about: A random timeline with the features autoscaled, cron, members.
scenario:
  name: random-019
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}}
  cluster:
    nodeGroups: [{name: node, count: 2, zones: [a, b]}]
    objects:
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: autoscaled, namespace: autoscaled}, spec: {selector: {matchLabels: {app: autoscaled}}, minAvailable: 1}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: autoscaled, namespace: autoscaled}, spec: {replicas: 2, selector: {matchLabels: {app: autoscaled}}, template: {metadata: {labels: {app: autoscaled}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}]}}}}}}
      - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: autoscaled, namespace: autoscaled}, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: autoscaled}, minReplicas: 2, maxReplicas: 6, metrics: [{type: External, external: {metric: {name: queue}, target: {type: AverageValue, averageValue: '100'}}}]}}
      - {apiVersion: batch/v1, kind: CronJob, metadata: {name: cron, namespace: cron}, spec: {schedule: '* * * * *', concurrencyPolicy: Allow, jobTemplate: {spec: {template: {metadata: {labels: {app: cron}, annotations: {cluster-twin/run-time: 200s}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}]}}, restartPolicy: Never}}}}, startingDeadlineSeconds: 12}}
      - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk.example.com}, spec: {attachRequired: true}}
      - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disk}, provisioner: disk.example.com, volumeBindingMode: WaitForFirstConsumer}
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: members, namespace: members}, spec: {replicas: 3, selector: {matchLabels: {app: members}}, template: {metadata: {labels: {app: members}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}]}}}}, serviceName: members, podManagementPolicy: OrderedReady, volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, resources: {requests: {storage: 1Gi}}}}]}}
      - {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: node-0}, spec: {drivers: [{name: disk.example.com, nodeID: node-0, allocatable: {count: 1}}]}}
      - {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: node-1}, spec: {drivers: [{name: disk.example.com, nodeID: node-1, allocatable: {count: 1}}]}}
  timeline:
    - {at: 10, action: load, workload: deployment/autoscaled, namespace: autoscaled, metrics: {queue: 870}}
    - {at: 19, action: scale, workload: statefulset/members, namespace: members, replicas: 6}
    - {at: 22, action: load, workload: deployment/autoscaled, namespace: autoscaled, metrics: {queue: 1100}}
    - {at: 40, action: drain, node: node-1}
runs: 2
observed:
  - {at: 7, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0}}
  - {at: 9, namespace: autoscaled, workload: deployment/autoscaled, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 2}}
  - {at: 13, namespace: members, workload: statefulset/members, key: kubernetes.io/hostname, ready: 2, pending: 1, terminating: 0, domains: {node-0: 1, node-1: 1}}
  - {at: 21, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1}}
  - {at: 24, namespace: autoscaled, workload: deployment/autoscaled, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 4}}
  - {at: 30, namespace: members, workload: statefulset/members, key: kubernetes.io/hostname, ready: 2, pending: 1, terminating: 0, domains: {node-0: 1, node-1: 1}}
  - {at: 36, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1}}
  - {at: 47, namespace: members, workload: statefulset/members, key: kubernetes.io/hostname, ready: 1, pending: 2, terminating: 0, domains: {node-0: 1, node-1: 0}}
  - {at: 55, namespace: autoscaled, workload: deployment/autoscaled, key: kubernetes.io/hostname, ready: 6, pending: 0, terminating: 0, domains: {node-0: 6, node-1: 0}}
  - {at: 57, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 0}}
  - {at: 69, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 0}}
  - {at: 80, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 2, node-1: 0}}
  - {at: 91, namespace: autoscaled, workload: deployment/autoscaled, key: kubernetes.io/hostname, ready: 6, pending: 0, terminating: 0, domains: {node-0: 6, node-1: 0}}
  - {at: 91, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 2, node-1: 0}}
  - {at: 91, namespace: members, workload: statefulset/members, key: kubernetes.io/hostname, ready: 1, pending: 2, terminating: 0, domains: {node-0: 1, node-1: 0}}
