about: A random timeline with the features autoscaled, security, disk.
scenario:
  name: random-007
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}}
  cluster:
    nodeGroups: [{name: node, count: 3, zones: [a, b]}]
    objects:
      - {apiVersion: v1, kind: Namespace, metadata: {name: security}}
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: autoscaled, namespace: autoscaled}, spec: {selector: {matchLabels: {app: autoscaled}}, maxUnavailable: 1}}
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: autoscaled, namespace: autoscaled}, spec: {replicas: 2, selector: {matchLabels: {app: autoscaled}}, template: {metadata: {labels: {app: autoscaled}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0, node-1]}]}}]}}}}, serviceName: autoscaled, podManagementPolicy: OrderedReady}}
      - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: autoscaled, namespace: autoscaled}, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: autoscaled}, minReplicas: 3, maxReplicas: 6, metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80}}}]}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: security, namespace: security}, spec: {replicas: 2, selector: {matchLabels: {app: security}}, template: {metadata: {labels: {app: security}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}, lifecycle: {preStop: {sleep: {seconds: 12}}}, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0, node-2]}]}}]}}, terminationGracePeriodSeconds: 12, topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: security}}}], securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}}}}}
      - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk.example.com}, spec: {attachRequired: true}}
      - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disk}, provisioner: disk.example.com, volumeBindingMode: WaitForFirstConsumer}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: disk}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: disk, namespace: disk}, spec: {selector: {matchLabels: {app: disk}}, minAvailable: 1}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: disk, namespace: disk}, spec: {replicas: 1, selector: {matchLabels: {app: disk}}, template: {metadata: {labels: {app: disk}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1, node-2]}]}}]}}, volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}}}
  timeline:
    - {at: 19, action: delete, kind: Pod, namespace: disk, selector: app=disk, optional: true}
    - {at: 25, action: load, workload: statefulset/autoscaled, namespace: autoscaled, cpu: 340m}
    - {at: 34, action: patch, kind: Namespace, name: security, patch: {metadata: {labels: {pod-security.kubernetes.io/enforce: baseline}}}}
    - {at: 37, action: load, workload: statefulset/autoscaled, namespace: autoscaled, cpu: 1100m}
    - {at: 40, action: taint, node: node-1, add: ['repair=yes:NoExecute']}
    - {at: 49, action: scale, workload: deployment/security, namespace: security, replicas: 4}
runs: 2
observed:
  - {at: 7, namespace: security, workload: deployment/security, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 0, node-2: 1}}
  - {at: 10, namespace: autoscaled, workload: statefulset/autoscaled, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 2, node-1: 0, node-2: 0}}
  - {at: 11, namespace: disk, workload: deployment/disk, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1, node-2: 0}}
  - {at: 22, namespace: autoscaled, workload: statefulset/autoscaled, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 3, node-1: 0, node-2: 0}}
  - {at: 29, namespace: disk, workload: deployment/disk, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 1, node-2: 0}}
  - {at: 41, namespace: autoscaled, workload: statefulset/autoscaled, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 3, node-1: 0, node-2: 0}}
  - {at: 45, namespace: security, workload: deployment/security, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 0, node-2: 1}}
  - {at: 47, namespace: disk, workload: deployment/disk, key: kubernetes.io/hostname, ready: 0, pending: 1, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 54, namespace: security, workload: deployment/security, key: kubernetes.io/hostname, ready: 2, pending: 2, terminating: 0, domains: {node-0: 1, node-1: 0, node-2: 1}}
  - {at: 56, namespace: autoscaled, workload: statefulset/autoscaled, key: kubernetes.io/hostname, ready: 6, pending: 0, terminating: 0, domains: {node-0: 6, node-1: 0, node-2: 0}}
  - {at: 64, namespace: autoscaled, workload: statefulset/autoscaled, key: kubernetes.io/hostname, ready: 6, pending: 0, terminating: 0, domains: {node-0: 6, node-1: 0, node-2: 0}}
  - {at: 64, namespace: disk, workload: deployment/disk, key: kubernetes.io/hostname, ready: 0, pending: 1, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0}}
  - {at: 64, namespace: security, workload: deployment/security, key: kubernetes.io/hostname, ready: 2, pending: 2, terminating: 0, domains: {node-0: 1, node-1: 0, node-2: 1}}
