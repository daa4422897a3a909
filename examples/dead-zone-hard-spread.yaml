# A dead zone's nodes still make it a domain, and once its pods are evicted it holds 0. Hard spread then keeps their
# replacements out of the healthy zones, however much room there is. They run only when the dead Nodes are deleted.
name: dead-zone-hard-spread
cluster:
  nodeGroups:
    - {name: general, count: 3, zones: [a, b, c]}
  objects:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 6
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers:
              - {name: web, image: "shop/web:1", resources: {requests: {cpu: 500m, memory: 512Mi}}}
            topologySpreadConstraints:
              - maxSkew: 1
                topologyKey: topology.kubernetes.io/zone
                whenUnsatisfiable: DoNotSchedule
                labelSelector: {matchLabels: {app: web}}
timeline:
  - {at: 1m, action: fail, zone: a, deleteAfter: 30m}
expect:
  - name: the replacements stay Pending
    workload: deployment/web
    from: 8m
    to: 30m
    pending: {min: 2}
    serving: {max: 4}
  - name: they run once the cloud has deleted the node
    workload: deployment/web
    at: 32m
    serving: {min: 6}
