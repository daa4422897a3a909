# Replaces 30 nodes, three at a time: a new one joins, then an old one is drained and deleted. The time at which the
# event finishes is how long the upgrade takes. `search` starts slowly and may lose one pod at a time, so it sets the
# pace; change its budget to `maxUnavailable: 0` to see where the upgrade sticks.
name: node-pool-upgrade
cluster:
  nodeGroups:
    - {name: general, count: 30, zones: [a, b, c], labels: {version: old}}
  objects:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 90
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers:
              - {name: web, image: "shop/web:1", resources: {requests: {cpu: 500m, memory: 512Mi}}}
            topologySpreadConstraints:
              - maxSkew: 1
                topologyKey: topology.kubernetes.io/zone
                whenUnsatisfiable: ScheduleAnyway
                labelSelector: {matchLabels: {app: web}}
    - apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: web}
      spec: {maxUnavailable: "10%", selector: {matchLabels: {app: web}}}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: search}
      spec:
        replicas: 12
        selector: {matchLabels: {app: search}}
        template:
          metadata: {labels: {app: search}, annotations: {cluster-twin/startup: 2m}}
          spec:
            containers:
              - {name: search, image: "shop/search:1", resources: {requests: {cpu: 1, memory: 512Mi}}}
            topologySpreadConstraints:
              - maxSkew: 1
                topologyKey: kubernetes.io/hostname
                whenUnsatisfiable: ScheduleAnyway
                labelSelector: {matchLabels: {app: search}}
    - apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: search}
      spec: {maxUnavailable: 1, selector: {matchLabels: {app: search}}}
timeline:
  - {at: 5m, action: replace, selector: version=old, surge: "10%", provisioning: 2m, timeout: 15m, labels: {version: new}}
expect:
  - name: web keeps 90% of its pods
    workload: deployment/web
    serving: {min: "90%"}
  - name: search loses one pod at most
    workload: deployment/search
    serving: {min: 11}
