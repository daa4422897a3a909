about: A random timeline with the features security, job, finalizer.
scenario:
  name: random-030
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}}
  cluster:
    nodeGroups: [{name: node, count: 3, zones: [a, b]}]
    objects:
      - {apiVersion: v1, kind: Namespace, metadata: {name: security}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: security, namespace: security}, spec: {replicas: 2, selector: {matchLabels: {app: security}}, template: {metadata: {labels: {app: security}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1, node-2]}]}}]}}, topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: security}}}], volumes: [{name: logs, hostPath: {path: /var/log}}]}}}}
      - {apiVersion: batch/v1, kind: Job, metadata: {name: job, namespace: job}, spec: {template: {metadata: {labels: {app: job}, annotations: {cluster-twin/run-time: 41s}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2, node-0]}]}}]}}, restartPolicy: Never}}, parallelism: 1, completions: 4, backoffLimit: 0, activeDeadlineSeconds: 45}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: finalizer, namespace: finalizer}, spec: {replicas: 2, selector: {matchLabels: {app: finalizer}}, template: {metadata: {labels: {app: finalizer}, finalizers: [example.com/hold]}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2, node-1]}]}}]}}, topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: finalizer}}}]}}, strategy: {type: Recreate}}}
  timeline:
    - {at: 10, action: delete, kind: Pod, namespace: job, selector: app=job, optional: true}
    - {at: 22, action: delete, kind: Pod, namespace: finalizer, selector: app=finalizer, optional: true}
    - {at: 25, action: patch, kind: Namespace, name: security, patch: {metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}}}
    - {at: 34, action: scale, workload: deployment/security, namespace: security, replicas: 6}
    - {at: 40, action: taint, node: node-2, add: ['repair=yes:NoExecute']}
    - {at: 49, action: patch, kind: Namespace, name: security, patch: {metadata: {labels: {pod-security.kubernetes.io/enforce: privileged}}}}
runs: 2
observed:
  - {at: 7, namespace: finalizer, workload: deployment/finalizer, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1, node-2: 1}}
  - {at: 7, namespace: security, workload: deployment/security, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1, node-2: 1}}
  - {at: 16, namespace: job, workload: job/job, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 17, namespace: finalizer, workload: deployment/finalizer, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1, node-2: 1}}
  - {at: 33, namespace: finalizer, workload: deployment/finalizer, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 2, domains: {node-0: 0, node-1: 1, node-2: 1}}
  - {at: 36, namespace: security, workload: deployment/security, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1, node-2: 1}}
  - {at: 46, namespace: security, workload: deployment/security, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1, node-2: 0}}
  - {at: 47, namespace: finalizer, workload: deployment/finalizer, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 3, domains: {node-0: 1, node-1: 1, node-2: 0}}
  - {at: 64, namespace: finalizer, workload: deployment/finalizer, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 3, domains: {node-0: 1, node-1: 1, node-2: 0}}
  - {at: 64, namespace: job, workload: job/job, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 64, namespace: security, workload: deployment/security, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1, node-2: 0}}
