about: A random timeline with the features behavior, slow, quota.
scenario:
  name: random-032
  start: '2026-03-02T09:00:45Z'
  settings: {scheduler: {profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}}}]}}
  cluster:
    nodeGroups: [{name: node, count: 2, zones: [a, b]}]
    objects:
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: behavior, namespace: behavior}, spec: {selector: {matchLabels: {app: behavior}}, maxUnavailable: 1}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: behavior, namespace: behavior}, spec: {replicas: 2, selector: {matchLabels: {app: behavior}}, template: {metadata: {labels: {app: behavior}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}]}}}}}}
      - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: behavior, namespace: behavior}, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: behavior}, minReplicas: 2, maxReplicas: 6, metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}}], behavior: {scaleDown: {stabilizationWindowSeconds: 0, selectPolicy: Min, policies: [{type: Pods, value: 2, periodSeconds: 10}]}, scaleUp: {stabilizationWindowSeconds: 0, selectPolicy: Min, policies: [{type: Pods, value: 1, periodSeconds: 10}, {type: Pods, value: 2, periodSeconds: 10}]}}}}
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: slow, namespace: slow}, spec: {selector: {matchLabels: {app: slow}}, minAvailable: 2}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: slow, namespace: slow}, spec: {replicas: 4, selector: {matchLabels: {app: slow}}, template: {metadata: {labels: {app: slow}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}, lifecycle: {preStop: {sleep: {seconds: 10}}}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}]}}, terminationGracePeriodSeconds: 20}}}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: quota, namespace: quota}, spec: {replicas: 2, selector: {matchLabels: {app: quota}}, template: {metadata: {labels: {app: quota}}, spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 200m}}, lifecycle: {preStop: {sleep: {seconds: 16}}}, startupProbe: {tcpSocket: {port: 80}, initialDelaySeconds: 11}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}]}}, terminationGracePeriodSeconds: 20}}}}
      - {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota, namespace: quota}, spec: {hard: {requests.cpu: 400m}}}
  timeline:
    - {at: 10, action: restart, workload: deployment/slow, namespace: slow}
    - {at: 19, action: load, workload: deployment/behavior, namespace: behavior, cpu: 340m}
    - {at: 25, action: restart, workload: deployment/behavior, namespace: behavior}
    - {at: 37, action: load, workload: deployment/behavior, namespace: behavior, cpu: 1100m}
    - {at: 40, action: delete, kind: Pod, namespace: quota, selector: app=quota, optional: true}
    - {at: 49, action: cordon, node: node-0}
runs: 2
observed:
  - {at: 6, namespace: behavior, workload: deployment/behavior, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 2, node-1: 0}}
  - {at: 7, namespace: quota, workload: deployment/quota, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 2, node-1: 0}}
  - {at: 16, namespace: quota, workload: deployment/quota, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 2, node-1: 0}}
  - {at: 20, namespace: behavior, workload: deployment/behavior, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 2, node-1: 0}}
  - {at: 30, namespace: slow, workload: deployment/slow, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 4}}
  - {at: 35, namespace: quota, workload: deployment/quota, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, domains: {node-0: 2, node-1: 0}}
  - {at: 40, namespace: behavior, workload: deployment/behavior, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, domains: {node-0: 3, node-1: 0}}
  - {at: 44, namespace: quota, workload: deployment/quota, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 2, domains: {node-0: 0, node-1: 0}}
  - {at: 53, namespace: quota, workload: deployment/quota, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 2, domains: {node-0: 0, node-1: 0}}
  - {at: 54, namespace: behavior, workload: deployment/behavior, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 4, node-1: 0}}
  - {at: 64, namespace: quota, workload: deployment/quota, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 2}}
  - {at: 64, namespace: slow, workload: deployment/slow, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, domains: {node-0: 0, node-1: 4}}
