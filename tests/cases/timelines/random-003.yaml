about: A random timeline with the features finalizer, slow, security.
scenario:
  name: random-003
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}}
  cluster:
    nodeGroups: [{name: node, count: 3, zones: [a, b]}]
    objects:
      - {apiVersion: v1, kind: Namespace, metadata: {name: security}}
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: finalizer, namespace: finalizer}, spec: {replicas: 2, selector: {matchLabels: {app: finalizer}}, template: {metadata: {labels: {app: finalizer}, finalizers: [example.com/hold]}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1, node-0]}]}}]}}, topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: finalizer}}}]}}, serviceName: finalizer, podManagementPolicy: OrderedReady}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: slow, namespace: slow}, spec: {replicas: 4, selector: {matchLabels: {app: slow}}, template: {metadata: {labels: {app: slow}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}, startupProbe: {tcpSocket: {port: 80}, initialDelaySeconds: 17}, lifecycle: {preStop: {sleep: {seconds: 20}}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0, node-1]}]}}]}}, terminationGracePeriodSeconds: 20}}, strategy: {type: Recreate}}}
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: security, namespace: security}, spec: {replicas: 4, selector: {matchLabels: {app: security}}, template: {metadata: {labels: {app: security}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}, lifecycle: {preStop: {sleep: {seconds: 12}}}, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1, node-0]}]}}]}}, terminationGracePeriodSeconds: 12, securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}, volumes: [{name: logs, hostPath: {path: /var/log}}]}}, serviceName: security, podManagementPolicy: Parallel}}
  timeline:
    - {at: 22, action: delete, kind: Pod, namespace: finalizer, selector: app=finalizer, optional: true}
    - {at: 25, action: crash, workload: deployment/slow, namespace: slow, for: 28, optional: true}
    - {at: 34, action: drain, node: node-1}
    - {at: 37, action: patch, kind: Pod, namespace: finalizer, name: finalizer-1, type: merge, patch: {metadata: {finalizers: null}}, optional: true}
    - {at: 40, action: patch, kind: Namespace, name: security, patch: {metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}}}
    - {at: 49, action: delete, kind: Pod, namespace: security, selector: app=security, optional: true}
runs: 2
observed:
  - {at: 8, namespace: security, workload: statefulset/security, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 4, node-2: 0}}
  - {at: 9, namespace: finalizer, workload: statefulset/finalizer, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 1, node-2: 0}}
  - {at: 11, namespace: slow, workload: deployment/slow, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 4, node-1: 0, node-2: 0}}
  - {at: 17, namespace: finalizer, workload: statefulset/finalizer, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 1, node-2: 0}}
  - {at: 30, namespace: finalizer, workload: statefulset/finalizer, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 2, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 30, namespace: security, workload: statefulset/security, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 4, node-2: 0}}
  - {at: 30, namespace: slow, workload: deployment/slow, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 4, node-1: 0, node-2: 0}}
  - {at: 41, namespace: finalizer, workload: statefulset/finalizer, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 1, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 41, namespace: security, workload: statefulset/security, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 4, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 49, namespace: slow, workload: deployment/slow, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 4, node-1: 0, node-2: 0}}
  - {at: 53, namespace: security, workload: statefulset/security, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 61, namespace: slow, workload: deployment/slow, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 4, node-1: 0, node-2: 0}}
  - {at: 64, namespace: finalizer, workload: statefulset/finalizer, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 1, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 64, namespace: security, workload: statefulset/security, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0}}
