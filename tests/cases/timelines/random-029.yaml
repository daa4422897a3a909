about: A random timeline with the features limits, job, quota.
scenario:
  name: random-029
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}}
  cluster:
    nodeGroups: [{name: node, count: 2, zones: [a, b]}]
    objects:
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: limits, namespace: limits}, spec: {replicas: 4, selector: {matchLabels: {app: limits}}, template: {metadata: {labels: {app: limits}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}]}}}}}}
      - {apiVersion: v1, kind: LimitRange, metadata: {name: limits, namespace: limits}, spec: {limits: [{type: Container, defaultRequest: {memory: 7Gi}}]}}
      - {apiVersion: batch/v1, kind: Job, metadata: {name: job, namespace: job}, spec: {template: {metadata: {labels: {app: job}, annotations: {cluster-twin/run-time: 200s}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}, readinessProbe: {tcpSocket: {port: 80}, initialDelaySeconds: 12}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}]}}, restartPolicy: Never}}, parallelism: 1, completions: 4, completionMode: Indexed, backoffLimitPerIndex: 0, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}}}
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: quota, namespace: quota}, spec: {replicas: 4, selector: {matchLabels: {app: quota}}, template: {metadata: {labels: {app: quota}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}]}}}}, serviceName: quota, podManagementPolicy: OrderedReady}}
      - {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota, namespace: quota}, spec: {hard: {requests.cpu: 800m}}}
  timeline:
    - {at: 19, action: delete, kind: Pod, namespace: limits, selector: app=limits, optional: true}
    - {at: 22, action: delete, kind: Pod, namespace: job, selector: app=job, optional: true}
    - {at: 25, action: restart, workload: statefulset/quota, namespace: quota}
    - {at: 37, action: taint, node: node-1, add: ['repair=yes:NoExecute']}
    - {at: 52, action: taint, node: node-1, remove: [repair]}
runs: 2
observed:
  - {at: 8, namespace: job, workload: job/job, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1}}
  - {at: 11, namespace: limits, workload: deployment/limits, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 2, node-1: 2}}
  - {at: 17, namespace: job, workload: job/job, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1}}
  - {at: 17, namespace: quota, workload: statefulset/quota, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 4}}
  - {at: 30, namespace: limits, workload: deployment/limits, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 2, node-1: 2}}
  - {at: 32, namespace: job, workload: job/job, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1}}
  - {at: 43, namespace: job, workload: job/job, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0}}
  - {at: 45, namespace: limits, workload: deployment/limits, key: kubernetes.io/hostname, ready: 2, pending: 2, terminating: 0, domains: {node-0: 2, node-1: 0}}
  - {at: 51, namespace: quota, workload: statefulset/quota, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 4, node-1: 0}}
  - {at: 55, namespace: job, workload: job/job, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 0}}
  - {at: 62, namespace: limits, workload: deployment/limits, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 2, node-1: 2}}
  - {at: 64, namespace: job, workload: job/job, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 0}}
  - {at: 64, namespace: quota, workload: statefulset/quota, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 4, node-1: 0}}
