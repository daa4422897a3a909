about: A random timeline with the features quota, cron, job.
scenario:
  name: random-028
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}}
  cluster:
    nodeGroups: [{name: node, count: 2, zones: [a]}]
    objects:
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: quota, namespace: quota}, spec: {replicas: 2, selector: {matchLabels: {app: quota}}, template: {metadata: {labels: {app: quota}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}]}}, topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: quota}}}]}}, serviceName: quota, podManagementPolicy: OrderedReady}}
      - {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota, namespace: quota}, spec: {hard: {count/pods: '2'}}}
      - {apiVersion: batch/v1, kind: CronJob, metadata: {name: cron, namespace: cron}, spec: {schedule: '* * * * *', concurrencyPolicy: Allow, jobTemplate: {spec: {template: {metadata: {labels: {app: cron}, annotations: {cluster-twin/run-time: 22s}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}]}}, restartPolicy: Never}}}}, startingDeadlineSeconds: 12}}
      - {apiVersion: batch/v1, kind: Job, metadata: {name: job, namespace: job}, spec: {template: {metadata: {labels: {app: job}, annotations: {cluster-twin/run-time: 200s}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}]}}, restartPolicy: Never}}, parallelism: 1, completions: 2, backoffLimit: 2}}
  timeline:
    - {at: 7, action: delete, kind: Pod, namespace: job, selector: app=job, optional: true}
    - {at: 10, action: restart, workload: statefulset/quota, namespace: quota}
    - {at: 22, action: patch, kind: ResourceQuota, namespace: quota, name: quota, patch: {spec: {hard: {count/pods: '10'}}}}
    - {at: 25, action: taint, node: node-1, add: ['repair=yes:NoExecute']}
    - {at: 40, action: taint, node: node-1, remove: [repair]}
runs: 2
observed:
  - {at: 7, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0}}
  - {at: 22, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1}}
  - {at: 22, namespace: quota, workload: statefulset/quota, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 1}}
  - {at: 32, namespace: job, workload: job/job, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0}}
  - {at: 34, namespace: quota, workload: statefulset/quota, key: kubernetes.io/hostname, ready: 1, pending: 1, terminating: 0, domains: {node-0: 1, node-1: 0}}
  - {at: 41, namespace: job, workload: job/job, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0}}
  - {at: 42, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 0}}
  - {at: 47, namespace: quota, workload: statefulset/quota, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 1}}
  - {at: 52, namespace: job, workload: job/job, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1}}
  - {at: 55, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 0}}
  - {at: 67, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0}}
  - {at: 81, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1}}
  - {at: 91, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1}}
  - {at: 91, namespace: job, workload: job/job, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1}}
  - {at: 91, namespace: quota, workload: statefulset/quota, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 1}}
