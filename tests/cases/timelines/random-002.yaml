about: A random timeline with the features slow, security, finalizer.
scenario:
  name: random-002
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}, nodeMonitorGracePeriod: 20}
  cluster:
    nodeGroups: [{name: node, count: 2, zones: [a, b]}]
    objects:
      - {apiVersion: v1, kind: Namespace, metadata: {name: security}}
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: slow, namespace: slow}, spec: {replicas: 4, selector: {matchLabels: {app: slow}}, template: {metadata: {labels: {app: slow}, annotations: {cluster-twin/startup: 12s, cluster-twin/shutdown: 40s}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}]}}, tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 0}], terminationGracePeriodSeconds: 30}}, serviceName: slow, podManagementPolicy: Parallel}}
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: security, namespace: security}, spec: {selector: {matchLabels: {app: security}}, minAvailable: 1}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: security, namespace: security}, spec: {replicas: 3, selector: {matchLabels: {app: security}}, template: {metadata: {labels: {app: security}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}]}}, tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 0}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: security}}}]}}}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: finalizer, namespace: finalizer}, spec: {replicas: 2, selector: {matchLabels: {app: finalizer}}, template: {metadata: {labels: {app: finalizer}, finalizers: [example.com/hold]}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}]}}, tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 5}]}}, strategy: {type: Recreate}}}
  timeline:
    - {at: 7, action: restart, workload: statefulset/slow, namespace: slow}
    - {at: 10, action: apply, objects: [{apiVersion: apps/v1, kind: Deployment, metadata: {name: finalizer, namespace: finalizer}, spec: {replicas: 2, selector: {matchLabels: {app: finalizer}}, template: {metadata: {labels: {app: finalizer}, finalizers: [example.com/hold]}, spec: {containers: [{name: main, image: 'app:2', resources: {requests: {cpu: 300m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}]}}, tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 5}]}}, strategy: {type: Recreate}}}]}
    - {at: 19, action: patch, kind: Namespace, name: security, patch: {metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}}}
    - {at: 22, action: apply, objects: [{apiVersion: apps/v1, kind: Deployment, metadata: {name: security, namespace: security}, spec: {replicas: 3, selector: {matchLabels: {app: security}}, template: {metadata: {labels: {app: security}}, spec: {containers: [{name: main, image: 'app:2', resources: {requests: {cpu: 300m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}]}}, tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 0}], topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: security}}}]}}}}]}
    - {at: 23, action: fail, node: node-1}
    - {at: 82, action: delete, kind: Pod, namespace: security, node: node-1, force: true, optional: true}
runs: 2
observed:
  - {at: 8, namespace: security, workload: deployment/security, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 2}}
  - {at: 20, namespace: finalizer, workload: deployment/finalizer, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 2, domains: {node-0: 0, node-1: 0}}
  - {at: 20, namespace: slow, workload: statefulset/slow, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 1, domains: {node-0: 0, node-1: 3}}
  - {at: 23, namespace: security, workload: deployment/security, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 2}}
  - {at: 27, namespace: finalizer, workload: deployment/finalizer, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 2, domains: {node-0: 0, node-1: 0}}
  - {at: 55, namespace: security, workload: deployment/security, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 2, domains: {node-0: 1, node-1: 0}}
  - {at: 60, namespace: slow, workload: statefulset/slow, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 4, domains: {node-0: 0, node-1: 0}}
  - {at: 66, namespace: security, workload: deployment/security, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 2, domains: {node-0: 1, node-1: 0}}
  - {at: 97, namespace: security, workload: deployment/security, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 0}}
  - {at: 105, namespace: finalizer, workload: deployment/finalizer, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 2, domains: {node-0: 0, node-1: 0}}
  - {at: 105, namespace: security, workload: deployment/security, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 0}}
  - {at: 105, namespace: slow, workload: statefulset/slow, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 4, domains: {node-0: 0, node-1: 0}}
