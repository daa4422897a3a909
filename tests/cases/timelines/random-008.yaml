about: A random timeline with the features behavior, security, slow.
scenario:
  name: random-008
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}}
  cluster:
    nodeGroups: [{name: node, count: 3, zones: [a]}]
    objects:
      - {apiVersion: v1, kind: Namespace, metadata: {name: security}}
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: behavior, namespace: behavior}, spec: {selector: {matchLabels: {app: behavior}}, minAvailable: 1}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: behavior, namespace: behavior}, spec: {replicas: 3, selector: {matchLabels: {app: behavior}}, template: {metadata: {labels: {app: behavior}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1, node-2]}]}}]}}, topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: behavior}}}]}}, strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}}}
      - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: behavior, namespace: behavior}, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: behavior}, minReplicas: 2, maxReplicas: 6, metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}], behavior: {scaleDown: {stabilizationWindowSeconds: 0, selectPolicy: Max, policies: [{type: Percent, value: 50, periodSeconds: 10}]}, scaleUp: {stabilizationWindowSeconds: 20, selectPolicy: Max, policies: [{type: Pods, value: 2, periodSeconds: 20}]}}}}
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: security, namespace: security}, spec: {selector: {matchLabels: {app: security}}, maxUnavailable: 1}}
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: security, namespace: security}, spec: {replicas: 2, selector: {matchLabels: {app: security}}, template: {metadata: {labels: {app: security}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1, node-0]}]}}]}}, securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}}}, serviceName: security, podManagementPolicy: OrderedReady}}
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: slow, namespace: slow}, spec: {replicas: 3, selector: {matchLabels: {app: slow}}, template: {metadata: {labels: {app: slow}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}, lifecycle: {preStop: {sleep: {seconds: 16}}}, readinessProbe: {tcpSocket: {port: 80}, initialDelaySeconds: 17}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1, node-2]}]}}]}}, terminationGracePeriodSeconds: 30}}, serviceName: slow, podManagementPolicy: Parallel}}
  timeline:
    - {at: 7, action: load, workload: deployment/behavior, namespace: behavior, cpu: 870m}
    - {at: 10, action: restart, workload: deployment/behavior, namespace: behavior}
    - {at: 19, action: load, workload: deployment/behavior, namespace: behavior, cpu: 170m}
    - {at: 25, action: patch, kind: Namespace, name: security, patch: {metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}}}
    - {at: 34, action: cordon, node: node-1}
    - {at: 49, action: restart, workload: statefulset/slow, namespace: slow}
    - {at: 52, action: restart, workload: statefulset/security, namespace: security}
runs: 2
observed:
  - {at: 10, namespace: security, workload: statefulset/security, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 2, node-2: 0}}
  - {at: 11, namespace: slow, workload: statefulset/slow, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 3, node-2: 0}}
  - {at: 22, namespace: slow, workload: statefulset/slow, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 3, node-2: 0}}
  - {at: 25, namespace: behavior, workload: deployment/behavior, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 1, node-2: 1}}
  - {at: 36, namespace: behavior, workload: deployment/behavior, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0}
  - {at: 44, namespace: slow, workload: statefulset/slow, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 3, node-2: 0}}
  - {at: 47, namespace: security, workload: statefulset/security, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 2, node-2: 0}}
  - {at: 54, namespace: slow, workload: statefulset/slow, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 1, domains: {node-0: 0, node-1: 2, node-2: 0}}
  - {at: 62, namespace: slow, workload: statefulset/slow, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 1, domains: {node-0: 0, node-1: 2, node-2: 0}}
  - {at: 64, namespace: behavior, workload: deployment/behavior, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0}
  - {at: 64, namespace: security, workload: statefulset/security, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 2, node-1: 0, node-2: 0}}
