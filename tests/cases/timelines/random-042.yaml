about: A random timeline with the features security, quota, finalizer.
scenario:
  name: random-042
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}, nodeMonitorGracePeriod: 20}
  cluster:
    nodeGroups: [{name: node, count: 2, zones: [a]}]
    objects:
      - {apiVersion: v1, kind: Namespace, metadata: {name: security}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: security, namespace: security}, spec: {replicas: 2, selector: {matchLabels: {app: security}}, template: {metadata: {labels: {app: security}, annotations: {cluster-twin/startup: 11s}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}, lifecycle: {preStop: {sleep: {seconds: 12}}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}]}}, tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 0}], terminationGracePeriodSeconds: 12, topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: security}}}]}}, strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: quota, namespace: quota}, spec: {replicas: 3, selector: {matchLabels: {app: quota}}, template: {metadata: {labels: {app: quota}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}]}}, tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 5}]}}}}
      - {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota, namespace: quota}, spec: {hard: {pods: '4'}}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: finalizer, namespace: finalizer}, spec: {replicas: 2, selector: {matchLabels: {app: finalizer}}, template: {metadata: {labels: {app: finalizer}, finalizers: [example.com/hold]}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}]}}, tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 0}]}}}}
  timeline:
    - {at: 10, action: delete, kind: Pod, namespace: finalizer, selector: app=finalizer, optional: true}
    - {at: 19, action: apply, objects: [{apiVersion: apps/v1, kind: Deployment, metadata: {name: quota, namespace: quota}, spec: {replicas: 3, selector: {matchLabels: {app: quota}}, template: {metadata: {labels: {app: quota}}, spec: {containers: [{name: main, image: 'app:2', resources: {requests: {cpu: 300m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}]}}, tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 5}]}}}}]}
    - {at: 22, action: patch, kind: Namespace, name: security, patch: {metadata: {labels: {pod-security.kubernetes.io/enforce: baseline}}}}
    - {at: 23, action: fail, node: node-0}
    - {at: 82, action: taint, node: node-0, add: ['node.kubernetes.io/out-of-service=yes:NoExecute']}
runs: 2
observed:
  - {at: 5, namespace: security, workload: deployment/security, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 1}}
  - {at: 7, namespace: quota, workload: deployment/quota, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 3, node-1: 0}}
  - {at: 15, namespace: quota, workload: deployment/quota, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 3, node-1: 0}}
  - {at: 20, namespace: finalizer, workload: deployment/finalizer, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 2, domains: {node-0: 2, node-1: 0}}
  - {at: 20, namespace: security, workload: deployment/security, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 1}}
  - {at: 59, namespace: security, workload: deployment/security, key: kubernetes.io/hostname, ready: 1, pending: 1, terminating: 1, domains: {node-0: 0, node-1: 1}}
  - {at: 64, namespace: finalizer, workload: deployment/finalizer, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 4, domains: {node-0: 0, node-1: 2}}
  - {at: 64, namespace: quota, workload: deployment/quota, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 4, domains: {node-0: 0, node-1: 0}}
  - {at: 83, namespace: finalizer, workload: deployment/finalizer, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 4, domains: {node-0: 0, node-1: 2}}
  - {at: 83, namespace: quota, workload: deployment/quota, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 4, domains: {node-0: 0, node-1: 0}}
  - {at: 83, namespace: security, workload: deployment/security, key: kubernetes.io/hostname, ready: 1, pending: 1, terminating: 1, domains: {node-0: 0, node-1: 1}}
