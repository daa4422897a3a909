# Spread constraints are checked only when a pod is placed. On scale-down the ReplicaSet ranks pods once, by how
# crowded their node is, so it empties the two fullest nodes: 3/3/2/2 becomes 2/2/0/0, and stays so.
# One pass of the descheduler mends it.
name: skew-after-scale-down
cluster:
  nodeGroups:
    - {name: worker, count: 4}
  objects:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 10
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers:
              - {name: web, image: "shop/web:1", resources: {requests: {cpu: 500m, memory: 512Mi}}}
            topologySpreadConstraints:
              - maxSkew: 1
                topologyKey: kubernetes.io/hostname
                whenUnsatisfiable: DoNotSchedule
                labelSelector: {matchLabels: {app: web}}
timeline:
  - {at: 1m, action: scale, workload: deployment/web, replicas: 4}
  - {at: 10m, action: deschedule}
expect:
  - name: the scale-down leaves more skew than maxSkew
    workload: deployment/web
    from: 2m
    to: 9m
    skew: {min: 2}
  - name: the descheduler evens it out
    workload: deployment/web
    at: 11m
    skew: {max: 0}
    ready: {min: 4}
