# A budget that wants every replica healthy never allows an eviction, so the drain waits for ever. Stop the run early
# (`--until 5m`) to see which budget holds which pod. A third replica gives the budget one to spare.
name: blocked-drain
cluster:
  nodeGroups:
    - {name: worker, count: 2}
  objects:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 2
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers:
              - {name: web, image: "shop/web:1", resources: {requests: {cpu: 500m, memory: 512Mi}}}
            topologySpreadConstraints:
              - maxSkew: 1
                topologyKey: kubernetes.io/hostname
                whenUnsatisfiable: ScheduleAnyway
                labelSelector: {matchLabels: {app: web}}
    - apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: web}
      spec: {minAvailable: 2, selector: {matchLabels: {app: web}}}
timeline:
  - {at: 1m, action: drain, node: worker-0, timeout: 30m}
  - {at: 10m, action: scale, workload: deployment/web, replicas: 3}
expect:
  - name: the pod is still on the cordoned node
    workload: deployment/web
    at: 9m
    skew: {max: 0}
  - name: in the end all three are on the other node
    workload: deployment/web
    at: 11m
    skew: {min: 3}
  - name: the budget is never broken
    workload: deployment/web
    serving: {min: 2}
