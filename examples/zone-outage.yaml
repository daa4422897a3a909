# A zone is cut off for 19 minutes. Does the shop stay up, and what is left afterwards?
#
# Kubernetes notices after 50 s, and waits 5 more minutes before it evicts anything. Then `web` moves to the other
# zones, while `db-*` waits for its node. Nothing moves back when the zone returns, until the descheduler runs.
name: zone-outage
cluster:
  nodeGroups:
    - {name: general, count: 6, zones: [a, b, c], cpu: 4, memory: 16Gi}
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
                nodeTaintsPolicy: Honor  # remove this line, and the dead zone's pods stay Pending
    - apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: web}
      spec: {maxUnavailable: 2, selector: {matchLabels: {app: web}}}
    - apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: db}
      spec:
        replicas: 3
        serviceName: db
        selector: {matchLabels: {app: db}}
        template:
          metadata: {labels: {app: db}}
          spec:
            containers:
              - {name: db, image: "shop/db:1", resources: {requests: {cpu: 1, memory: 512Mi}}}
            topologySpreadConstraints:
              - maxSkew: 1
                topologyKey: topology.kubernetes.io/zone
                whenUnsatisfiable: DoNotSchedule
                labelSelector: {matchLabels: {app: db}}
timeline:
  - {at: 1m, action: fail, zone: a}
  - {at: 20m, action: recover, zone: a}
  - {at: 25m, action: deschedule}
expect:
  - name: web keeps two thirds of its pods
    workload: deployment/web
    from: 30s
    to: 30m
    serving: {min: "66%"}
  - name: web is whole again within 7 minutes
    workload: deployment/web
    recoversWithin: 7m
  - name: db keeps its quorum
    workload: statefulset/db
    from: 30s
    to: 30m
    serving: {min: 2}
  - name: web ends up evenly spread
    workload: deployment/web
    at: 30m
    pending: {max: 0}
    skew: {key: topology.kubernetes.io/zone, max: 1}
