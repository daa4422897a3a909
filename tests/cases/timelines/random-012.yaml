about: A random timeline with the features disk, cron, security.
scenario:
  name: random-012
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}, volumeAttach: 6}
  cluster:
    nodeGroups: [{name: node, count: 4, zones: [a]}]
    objects:
      - {apiVersion: v1, kind: Namespace, metadata: {name: security}}
      - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk.example.com}, spec: {attachRequired: true}}
      - {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: disk}, provisioner: disk.example.com, volumeBindingMode: WaitForFirstConsumer}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: disk}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: disk, namespace: disk}, spec: {replicas: 1, selector: {matchLabels: {app: disk}}, template: {metadata: {labels: {app: disk}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0, node-1]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0, node-1, node-2]}]}}]}}, volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}}}
      - {apiVersion: batch/v1, kind: CronJob, metadata: {name: cron, namespace: cron}, spec: {schedule: '* * * * *', concurrencyPolicy: Forbid, jobTemplate: {spec: {template: {metadata: {labels: {app: cron}, annotations: {cluster-twin/shutdown: 40s, cluster-twin/run-time: 70s}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2, node-0]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2, node-0, node-3]}]}}]}}, terminationGracePeriodSeconds: 30, restartPolicy: Never}}}}, startingDeadlineSeconds: 12}}
      - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: security, namespace: security}, spec: {replicas: 4, selector: {matchLabels: {app: security}}, template: {metadata: {labels: {app: security}, annotations: {cluster-twin/shutdown: 40s}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1, node-0]}]}}, {weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1, node-0, node-3]}]}}]}}, terminationGracePeriodSeconds: 20, securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}}}, serviceName: security, podManagementPolicy: OrderedReady}}
  timeline:
    - {at: 19, action: cordon, node: node-2}
    - {at: 22, action: restart, workload: deployment/disk, namespace: disk}
    - {at: 34, action: patch, kind: Namespace, name: security, patch: {metadata: {labels: {pod-security.kubernetes.io/enforce: restricted}}}}
    - {at: 52, action: delete, kind: Pod, namespace: security, selector: app=security, optional: true}
runs: 2
observed:
  - {at: 7, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 0, node-3: 0}}
  - {at: 13, namespace: security, workload: statefulset/security, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 4, node-2: 0, node-3: 0}}
  - {at: 15, namespace: disk, workload: deployment/disk, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 0, node-2: 0, node-3: 0}}
  - {at: 21, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 1, node-3: 0}}
  - {at: 31, namespace: disk, workload: deployment/disk, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 0, node-2: 0, node-3: 0}}
  - {at: 47, namespace: security, workload: statefulset/security, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 4, node-2: 0, node-3: 0}}
  - {at: 56, namespace: security, workload: statefulset/security, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 4, domains: {node-0: 0, node-1: 0, node-2: 0, node-3: 0}}
  - {at: 68, namespace: security, workload: statefulset/security, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 4, domains: {node-0: 0, node-1: 0, node-2: 0, node-3: 0}}
  - {at: 82, namespace: cron, workload: cronjob/cron, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 0, node-2: 1, node-3: 0}}
  - {at: 88, namespace: security, workload: statefulset/security, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 4, node-2: 0, node-3: 0}}
  - {at: 91, namespace: disk, workload: deployment/disk, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, domains: {node-0: 1, node-1: 0, node-2: 0, node-3: 0}}
