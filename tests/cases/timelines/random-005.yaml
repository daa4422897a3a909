about: A random timeline with the features limits, cron, priority.
scenario:
  name: random-005
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}}
  cluster:
    nodeGroups: [{name: node, count: 3, zones: [a, b]}]
    objects:
      - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: rank-3}, value: 300}
      - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: rank-2}, value: 200}
      - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: rank-1}, value: 100}
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: limits, namespace: limits}, spec: {selector: {matchLabels: {app: limits}}, minAvailable: 1}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: limits, namespace: limits}, spec: {replicas: 3, selector: {matchLabels: {app: limits}}, template: {metadata: {labels: {app: limits}, annotations: {cluster-twin/shutdown: 40s}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0, node-2]}]}}]}}, terminationGracePeriodSeconds: 20, topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: limits}}}], priorityClassName: rank-1}}}}
      - {apiVersion: batch/v1, kind: CronJob, metadata: {name: cron, namespace: cron}, spec: {schedule: '* * * * *', concurrencyPolicy: Allow, jobTemplate: {spec: {template: {metadata: {labels: {app: cron}, annotations: {cluster-twin/run-time: 200s}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}, startupProbe: {tcpSocket: {port: 80}, initialDelaySeconds: 11}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0, node-2]}]}}]}}, restartPolicy: Never, priorityClassName: rank-2}}}}, suspend: true}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: priority, namespace: priority}, spec: {replicas: 0, selector: {matchLabels: {app: priority}}, template: {metadata: {labels: {app: priority}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 3700m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2, node-0]}]}}]}}, nodeSelector: {kubernetes.io/hostname: node-0}, priorityClassName: rank-3}}, strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}}}
  timeline:
    - {at: 19, action: scale, workload: deployment/priority, namespace: priority, replicas: 1}
    - {at: 22, action: apply, objects: [{apiVersion: v1, kind: LimitRange, metadata: {name: limits, namespace: limits}, spec: {limits: [{type: Container, default: {cpu: 500m}, maxLimitRequestRatio: {cpu: '2'}}]}}]}
    - {at: 25, action: apply, objects: [{apiVersion: apps/v1, kind: Deployment, metadata: {name: limits, namespace: limits}, spec: {replicas: 3, selector: {matchLabels: {app: limits}}, template: {metadata: {labels: {app: limits}, annotations: {cluster-twin/shutdown: 40s}}, spec: {containers: [{name: main, image: 'app:2', resources: {requests: {cpu: 300m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0, node-2]}]}}]}}, terminationGracePeriodSeconds: 20, topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: limits}}}]}}}}]}
    - {at: 34, action: patch, kind: CronJob, namespace: cron, name: cron, patch: {spec: {suspend: false}}}
    - {at: 49, action: drain, node: node-0}
runs: 2
observed:
  - {at: 4, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 4, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 7, namespace: limits, workload: deployment/limits, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 1, node-2: 1}}
  - {at: 15, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 20, namespace: limits, workload: deployment/limits, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 1, node-2: 1}}
  - {at: 26, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 0, node-2: 0}}
  - {at: 30, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 40, namespace: limits, workload: deployment/limits, key: kubernetes.io/hostname, ready: 3, domains: {node-0: 0, node-1: 1, node-2: 2}}
  - {at: 41, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 1}}
  - {at: 45, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 0, node-2: 0}}
  - {at: 50, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 1}}
  - {at: 55, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 0, pending: 1, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 57, namespace: limits, workload: deployment/limits, key: kubernetes.io/hostname, ready: 3, terminating: 0, domains: {node-0: 0, node-1: 1, node-2: 2}}
  - {at: 70, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 1}}
  - {at: 81, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 2}}
  - {at: 91, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 2}}
  - {at: 91, namespace: limits, workload: deployment/limits, key: kubernetes.io/hostname, ready: 3, terminating: 0, domains: {node-0: 0, node-1: 1, node-2: 2}}
  - {at: 91, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 0, pending: 1, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0}}
