about: A random timeline with the features autoscaled, security, slow.
scenario:
  name: random-031
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}}
  cluster:
    nodeGroups: [{name: node, count: 2, zones: [a, b]}]
    objects:
      - {apiVersion: v1, kind: Namespace, metadata: {name: security}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: autoscaled, namespace: autoscaled}, spec: {replicas: 2, selector: {matchLabels: {app: autoscaled}}, template: {metadata: {labels: {app: autoscaled}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}, startupProbe: {tcpSocket: {port: 80}, initialDelaySeconds: 17}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}]}}, topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: autoscaled}}}]}}}}
      - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: autoscaled, namespace: autoscaled}, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: autoscaled}, minReplicas: 1, maxReplicas: 6, metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: security, namespace: security}, spec: {replicas: 4, selector: {matchLabels: {app: security}}, template: {metadata: {labels: {app: security}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}]}}, securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}}}}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: slow, namespace: slow}, spec: {replicas: 4, selector: {matchLabels: {app: slow}}, template: {metadata: {labels: {app: slow}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}, lifecycle: {preStop: {sleep: {seconds: 16}}}, readinessProbe: {tcpSocket: {port: 80}, initialDelaySeconds: 17}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}]}}, terminationGracePeriodSeconds: 20}}}}
  timeline:
    - {at: 10, action: crash, workload: deployment/slow, namespace: slow, for: 28, optional: true}
    - {at: 22, action: load, workload: deployment/autoscaled, namespace: autoscaled, cpu: 340m}
    - {at: 25, action: restart, workload: deployment/autoscaled, namespace: autoscaled}
    - {at: 34, action: patch, kind: Namespace, name: security, patch: {metadata: {labels: {pod-security.kubernetes.io/enforce: baseline}}}}
    - {at: 37, action: drain, node: node-0}
    - {at: 40, action: load, workload: deployment/autoscaled, namespace: autoscaled, cpu: 60m}
    - {at: 52, action: scale, workload: deployment/security, namespace: security, replicas: 1}
runs: 2
observed:
  - {at: 8, namespace: security, workload: deployment/security, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 4, node-1: 0}}
  - {at: 9, namespace: slow, workload: deployment/slow, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 4, node-1: 0}}
  - {at: 10, namespace: autoscaled, workload: deployment/autoscaled, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 1}}
  - {at: 33, namespace: autoscaled, workload: deployment/autoscaled, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 2, node-1: 1}}
  - {at: 33, namespace: security, workload: deployment/security, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 4, node-1: 0}}
  - {at: 33, namespace: slow, workload: deployment/slow, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 4, node-1: 0}}
  - {at: 45, namespace: autoscaled, workload: deployment/autoscaled, key: kubernetes.io/hostname, ready: 1, pending: 2, terminating: 0, domains: {node-0: 0, node-1: 1}}
  - {at: 47, namespace: security, workload: deployment/security, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 4}}
  - {at: 48, namespace: slow, workload: deployment/slow, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 4, domains: {node-0: 0, node-1: 4}}
  - {at: 61, namespace: security, workload: deployment/security, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1}}
  - {at: 63, namespace: slow, workload: deployment/slow, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 4}}
  - {at: 64, namespace: autoscaled, workload: deployment/autoscaled, key: kubernetes.io/hostname, ready: 1, pending: 2, terminating: 0, domains: {node-0: 0, node-1: 1}}
