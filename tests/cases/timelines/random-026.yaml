about: A random timeline with the features slow, autoscaled, job.
scenario:
  name: random-026
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}}
  cluster:
    nodeGroups: [{name: node, count: 3, zones: [a]}]
    objects:
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: slow, namespace: slow}, spec: {replicas: 2, selector: {matchLabels: {app: slow}}, template: {metadata: {labels: {app: slow}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}, lifecycle: {preStop: {sleep: {seconds: 10}}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0, node-1]}]}}]}}, terminationGracePeriodSeconds: 30}}, serviceName: slow, podManagementPolicy: OrderedReady}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: autoscaled, namespace: autoscaled}, spec: {replicas: 2, selector: {matchLabels: {app: autoscaled}}, template: {metadata: {labels: {app: autoscaled}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0, node-1]}]}}]}}, topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: autoscaled}}}]}}}}
      - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: autoscaled, namespace: autoscaled}, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: autoscaled}, minReplicas: 3, maxReplicas: 6, metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}]}}
      - {apiVersion: batch/v1, kind: Job, metadata: {name: job, namespace: job}, spec: {template: {metadata: {labels: {app: job}, annotations: {cluster-twin/run-time: 200s}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}, lifecycle: {preStop: {sleep: {seconds: 20}}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1, node-2]}]}}]}}, terminationGracePeriodSeconds: 20, restartPolicy: Never}}, parallelism: 2, completions: 2, completionMode: Indexed, backoffLimitPerIndex: 0, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}}}
  timeline:
    - {at: 10, action: restart, workload: statefulset/slow, namespace: slow}
    - {at: 34, action: load, workload: deployment/autoscaled, namespace: autoscaled, cpu: 560m}
    - {at: 37, action: delete, kind: Pod, namespace: job, selector: app=job, optional: true}
    - {at: 40, action: drain, node: node-0}
    - {at: 52, action: load, workload: deployment/autoscaled, namespace: autoscaled, cpu: 1100m}
runs: 2
observed:
  - {at: 7, namespace: job, workload: job/job, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 2, node-2: 0}}
  - {at: 9, namespace: autoscaled, workload: deployment/autoscaled, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 1, node-2: 0}}
  - {at: 16, namespace: slow, workload: statefulset/slow, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 1, domains: {node-0: 1, node-1: 0, node-2: 0}}
  - {at: 22, namespace: autoscaled, workload: deployment/autoscaled, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 1, node-2: 1}}
  - {at: 30, namespace: slow, workload: statefulset/slow, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 1, domains: {node-0: 1, node-1: 0, node-2: 0}}
  - {at: 32, namespace: job, workload: job/job, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 2, node-2: 0}}
  - {at: 36, namespace: autoscaled, workload: deployment/autoscaled, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 1, node-2: 1}}
  - {at: 41, namespace: job, workload: job/job, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 2, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 47, namespace: slow, workload: statefulset/slow, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 2, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 50, namespace: autoscaled, workload: deployment/autoscaled, key: kubernetes.io/hostname, ready: 2, pending: 4, terminating: 0, domains: {node-0: 0, node-1: 1, node-2: 1}}
  - {at: 54, namespace: job, workload: job/job, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 2, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 63, namespace: slow, workload: statefulset/slow, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 2, node-2: 0}}
  - {at: 64, namespace: autoscaled, workload: deployment/autoscaled, key: kubernetes.io/hostname, ready: 2, pending: 4, terminating: 0, domains: {node-0: 0, node-1: 1, node-2: 1}}
  - {at: 64, namespace: job, workload: job/job, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0}}
