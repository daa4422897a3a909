about: A random timeline with the features slow, cron, priority.
scenario:
  name: random-014
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}}
  cluster:
    nodeGroups: [{name: node, count: 2, zones: [a, b]}]
    objects:
      - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: rank-3}, value: 300}
      - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: rank-2}, value: 200}
      - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: rank-1}, value: 100}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: slow, namespace: slow}, spec: {replicas: 3, selector: {matchLabels: {app: slow}}, template: {metadata: {labels: {app: slow}, annotations: {cluster-twin/shutdown: 11s}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}, readinessProbe: {tcpSocket: {port: 80}, initialDelaySeconds: 12}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}]}}, terminationGracePeriodSeconds: 20, priorityClassName: rank-1}}, strategy: {type: Recreate}}}
      - {apiVersion: batch/v1, kind: CronJob, metadata: {name: cron, namespace: cron}, spec: {schedule: '* * * * *', concurrencyPolicy: Replace, jobTemplate: {spec: {template: {metadata: {labels: {app: cron}, annotations: {cluster-twin/run-time: 70s}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}, lifecycle: {preStop: {sleep: {seconds: 25}}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}]}}, terminationGracePeriodSeconds: 30, restartPolicy: Never, priorityClassName: rank-2}}}}, startingDeadlineSeconds: 12, suspend: true}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: priority, namespace: priority}, spec: {replicas: 0, selector: {matchLabels: {app: priority}}, template: {metadata: {labels: {app: priority}, annotations: {cluster-twin/startup: 17s}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 3700m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}]}}, nodeSelector: {kubernetes.io/hostname: node-0}, priorityClassName: rank-3}}}}
  timeline:
    - {at: 7, action: scale, workload: deployment/priority, namespace: priority, replicas: 1}
    - {at: 19, action: delete, kind: Pod, namespace: slow, selector: app=slow, optional: true}
    - {at: 37, action: patch, kind: CronJob, namespace: cron, name: cron, patch: {spec: {suspend: false}}}
    - {at: 49, action: taint, node: node-1, add: ['repair=yes:NoExecute']}
runs: 2
observed:
  - {at: 4, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0}}
  - {at: 7, namespace: slow, workload: deployment/slow, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 3}}
  - {at: 12, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 0}}
  - {at: 20, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 0}}
  - {at: 26, namespace: slow, workload: deployment/slow, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 3, domains: {node-0: 0, node-1: 3}}
  - {at: 29, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 0}}
  - {at: 36, namespace: slow, workload: deployment/slow, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 3}}
  - {at: 45, namespace: slow, workload: deployment/slow, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 3}}
  - {at: 56, namespace: slow, workload: deployment/slow, key: kubernetes.io/hostname, ready: 0, pending: 2, terminating: 3, domains: {node-0: 1, node-1: 0}}
  - {at: 68, namespace: slow, workload: deployment/slow, key: kubernetes.io/hostname, ready: 1, pending: 2, terminating: 0, domains: {node-0: 1, node-1: 0}}
  - {at: 70, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0}}
  - {at: 80, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 0, pending: 1, terminating: 0, domains: {node-0: 0, node-1: 0}}
  - {at: 81, namespace: slow, workload: deployment/slow, key: kubernetes.io/hostname, ready: 0, pending: 3, terminating: 1, domains: {node-0: 0, node-1: 0}}
  - {at: 91, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 0}}
  - {at: 91, namespace: slow, workload: deployment/slow, key: kubernetes.io/hostname, ready: 0, pending: 3, terminating: 0, domains: {node-0: 0, node-1: 0}}
