about: A random timeline with the features behavior, members, slow.
scenario:
  name: random-044
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}}
  cluster:
    nodeGroups: [{name: node, count: 4, zones: [a]}]
    objects:
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: behavior, namespace: behavior}, spec: {selector: {matchLabels: {app: behavior}}, minAvailable: 1}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: behavior, namespace: behavior}, spec: {replicas: 2, selector: {matchLabels: {app: behavior}}, template: {metadata: {labels: {app: behavior}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2, node-3]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2, node-3, node-0]}]}}]}}}}, strategy: {type: Recreate}}}
      - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: behavior, namespace: behavior}, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: behavior}, minReplicas: 1, maxReplicas: 9, metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}], behavior: {scaleDown: {stabilizationWindowSeconds: 0, selectPolicy: Max, policies: [{type: Pods, value: 1, periodSeconds: 10}, {type: Pods, value: 2, periodSeconds: 10}]}, scaleUp: {stabilizationWindowSeconds: 20, selectPolicy: Max, policies: [{type: Percent, value: 50, periodSeconds: 20}, {type: Pods, value: 2, periodSeconds: 20}]}}}}
      - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk.example.com}, spec: {attachRequired: true}}
      - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disk}, provisioner: disk.example.com, volumeBindingMode: WaitForFirstConsumer}
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: members, namespace: members}, spec: {replicas: 3, selector: {matchLabels: {app: members}}, template: {metadata: {labels: {app: members}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0, node-2]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0, node-2, node-1]}]}}]}}, topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: members}}}]}}, serviceName: members, podManagementPolicy: OrderedReady, volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, resources: {requests: {storage: 1Gi}}}}]}}
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: slow, namespace: slow}, spec: {replicas: 4, selector: {matchLabels: {app: slow}}, template: {metadata: {labels: {app: slow}, annotations: {cluster-twin/startup: 11s}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}, lifecycle: {preStop: {sleep: {seconds: 12}}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0, node-1]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0, node-1, node-3]}]}}]}}, terminationGracePeriodSeconds: 12}}, serviceName: slow, podManagementPolicy: Parallel}}
  timeline:
    - {at: 7, action: scale, workload: deployment/behavior, namespace: behavior, replicas: 1}
    - {at: 10, action: load, workload: deployment/behavior, namespace: behavior, cpu: 560m}
    - {at: 25, action: load, workload: deployment/behavior, namespace: behavior, cpu: 60m}
    - {at: 34, action: delete, kind: Pod, namespace: members, selector: app=members, optional: true}
    - {at: 40, action: restart, workload: statefulset/slow, namespace: slow}
    - {at: 49, action: cordon, node: node-2}
runs: 2
observed:
  - {at: 6, namespace: slow, workload: statefulset/slow, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 4, node-1: 0, node-2: 0, node-3: 0}}
  - {at: 13, namespace: behavior, workload: deployment/behavior, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 1, node-3: 0}}
  - {at: 16, namespace: slow, workload: statefulset/slow, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 4, node-1: 0, node-2: 0, node-3: 0}}
  - {at: 20, namespace: members, workload: statefulset/members, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 1, node-2: 1, node-3: 0}}
  - {at: 35, namespace: slow, workload: statefulset/slow, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 4, node-1: 0, node-2: 0, node-3: 0}}
  - {at: 47, namespace: slow, workload: statefulset/slow, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 1, domains: {node-0: 3, node-1: 0, node-2: 0, node-3: 0}}
  - {at: 49, namespace: members, workload: statefulset/members, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 1, node-2: 1, node-3: 0}}
  - {at: 59, namespace: slow, workload: statefulset/slow, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 4, node-1: 0, node-2: 0, node-3: 0}}
  - {at: 64, namespace: behavior, workload: deployment/behavior, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 1, node-3: 0}}
  - {at: 64, namespace: members, workload: statefulset/members, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 1, node-2: 1, node-3: 0}}
