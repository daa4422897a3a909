about: A random timeline with the features autoscaled, job, priority.
scenario:
  name: random-011
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}}
  cluster:
    nodeGroups: [{name: node, count: 4, zones: [a]}]
    objects:
      - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: rank-3}, value: 300}
      - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: rank-2}, value: 200}
      - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: rank-1}, value: 100}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: autoscaled, namespace: autoscaled}, spec: {replicas: 2, selector: {matchLabels: {app: autoscaled}}, template: {metadata: {labels: {app: autoscaled}, annotations: {cluster-twin/startup: 17s}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-3]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-3, node-2]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-3, node-2, node-0]}]}}]}}, priorityClassName: rank-1}}}}
      - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: autoscaled, namespace: autoscaled}, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: autoscaled}, minReplicas: 3, maxReplicas: 6, metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]}}
      - {apiVersion: batch/v1, kind: Job, metadata: {name: job, namespace: job}, spec: {template: {metadata: {labels: {app: job}, annotations: {cluster-twin/run-time: 26s}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-3]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-3, node-1]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-3, node-1, node-2]}]}}]}}, restartPolicy: Never, priorityClassName: rank-2}}, parallelism: 2, completions: 2, backoffLimit: 2, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}}}
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: priority, namespace: priority}, spec: {selector: {matchLabels: {app: priority}}, maxUnavailable: 50%}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: priority, namespace: priority}, spec: {replicas: 0, selector: {matchLabels: {app: priority}}, template: {metadata: {labels: {app: priority}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 3900m}}, lifecycle: {preStop: {sleep: {seconds: 12}}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2, node-0]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2, node-0, node-1]}]}}]}}, terminationGracePeriodSeconds: 12, nodeSelector: {kubernetes.io/hostname: node-3}, priorityClassName: rank-3}}}}
  timeline:
    - {at: 19, action: delete, kind: Pod, namespace: job, selector: app=job, optional: true}
    - {at: 25, action: load, workload: deployment/autoscaled, namespace: autoscaled, cpu: 870m}
    - {at: 34, action: scale, workload: deployment/autoscaled, namespace: autoscaled, replicas: 4}
    - {at: 37, action: load, workload: deployment/autoscaled, namespace: autoscaled, cpu: 60m}
    - {at: 40, action: scale, workload: deployment/priority, namespace: priority, replicas: 1}
    - {at: 49, action: taint, node: node-2, add: ['repair=yes:NoExecute']}
runs: 2
observed:
  - {at: 4, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0, node-3: 0}}
  - {at: 8, namespace: autoscaled, workload: deployment/autoscaled, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0, node-3: 2}}
  - {at: 11, namespace: job, workload: job/job, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0, node-3: 2}}
  - {at: 24, namespace: autoscaled, workload: deployment/autoscaled, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0, node-3: 3}}
  - {at: 26, namespace: job, workload: job/job, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0, node-3: 0}}
  - {at: 35, namespace: job, workload: job/job, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0, node-3: 0}}
  - {at: 36, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0, node-3: 0}}
  - {at: 47, namespace: job, workload: job/job, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0, node-3: 0}}
  - {at: 49, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0, node-3: 1}}
  - {at: 59, namespace: autoscaled, workload: deployment/autoscaled, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 4, node-1: 0, node-2: 0, node-3: 0}}
  - {at: 64, namespace: job, workload: job/job, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0, node-3: 0}}
  - {at: 64, namespace: priority, workload: deployment/priority, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0, node-3: 1}}
