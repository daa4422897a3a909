about: A random timeline with the features cron, quota, autoscaled.
scenario:
  name: random-033
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}}
  cluster:
    nodeGroups: [{name: node, count: 3, zones: [a]}]
    objects:
      - {apiVersion: batch/v1, kind: CronJob, metadata: {name: cron, namespace: cron}, spec: {schedule: '* * * * *', concurrencyPolicy: Replace, jobTemplate: {spec: {template: {metadata: {labels: {app: cron}, annotations: {cluster-twin/run-time: 70s}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2, node-1]}]}}]}}, restartPolicy: Never}}}}, suspend: true}}
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: quota, namespace: quota}, spec: {selector: {matchLabels: {app: quota}}, minAvailable: 1}}
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: quota, namespace: quota}, spec: {replicas: 3, selector: {matchLabels: {app: quota}}, template: {metadata: {labels: {app: quota}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0, node-1]}]}}]}}, topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: quota}}}]}}, serviceName: quota, podManagementPolicy: OrderedReady}}
      - {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota, namespace: quota}, spec: {hard: {pods: '3'}}}
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: autoscaled, namespace: autoscaled}, spec: {replicas: 2, selector: {matchLabels: {app: autoscaled}}, template: {metadata: {labels: {app: autoscaled}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1, node-2]}]}}]}}}}, serviceName: autoscaled, podManagementPolicy: Parallel}}
      - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: autoscaled, namespace: autoscaled}, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: autoscaled}, minReplicas: 3, maxReplicas: 6, metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}]}}
  timeline:
    - {at: 7, action: apply, objects: [{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: quota, namespace: quota}, spec: {replicas: 3, selector: {matchLabels: {app: quota}}, template: {metadata: {labels: {app: quota}}, spec: {containers: [{name: main, image: 'app:2', resources: {requests: {cpu: 300m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0, node-1]}]}}]}}, topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: quota}}}]}}, serviceName: quota, podManagementPolicy: OrderedReady}}]}
    - {at: 10, action: load, workload: statefulset/autoscaled, namespace: autoscaled, cpu: 340m}
    - {at: 22, action: load, workload: statefulset/autoscaled, namespace: autoscaled, cpu: 60m}
    - {at: 25, action: patch, kind: CronJob, namespace: cron, name: cron, patch: {spec: {suspend: false}}}
    - {at: 40, action: drain, node: node-2}
runs: 2
observed:
  - {at: 4, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 9, namespace: autoscaled, workload: statefulset/autoscaled, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 2, node-2: 0}}
  - {at: 21, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 22, namespace: autoscaled, workload: statefulset/autoscaled, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 3, node-2: 0}}
  - {at: 22, namespace: quota, workload: statefulset/quota, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 1, node-2: 1}}
  - {at: 34, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 1}}
  - {at: 36, namespace: quota, workload: statefulset/quota, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 1, node-2: 1}}
  - {at: 46, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 46, namespace: quota, workload: statefulset/quota, key: kubernetes.io/hostname, ready: 2, pending: 1, terminating: 0, domains: {node-0: 1, node-1: 1, node-2: 0}}
  - {at: 57, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1, node-2: 0}}
  - {at: 70, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1, node-2: 0}}
  - {at: 81, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1, node-2: 0}}
  - {at: 91, namespace: autoscaled, workload: statefulset/autoscaled, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 3, node-2: 0}}
  - {at: 91, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1, node-2: 0}}
  - {at: 91, namespace: quota, workload: statefulset/quota, key: kubernetes.io/hostname, ready: 2, pending: 1, terminating: 0, domains: {node-0: 1, node-1: 1, node-2: 0}}
