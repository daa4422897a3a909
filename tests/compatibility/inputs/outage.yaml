# At the cut a zone is lost, another node has come back, and one budget holds up both a drain and an eviction.
name: outage
settings: {podStartup: 10}
cluster:
  nodeGroups:
    - {name: node, count: 6, zones: [a, b, c]}
    - {name: edge, count: 1, zones: [b], labels: {pool: edge}, taints: ["edge:NoSchedule"]}
  objects:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 6
        selector: &web {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers: &containers [{name: main, image: "app:1", resources: {requests: {cpu: 100m}}}]
            topologySpreadConstraints:
              - {maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, labelSelector: *web}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: gateway}
      spec:
        replicas: 2
        selector: &gateway {matchLabels: {app: gateway}}
        template:
          metadata: {labels: {app: gateway}}
          spec: {containers: *containers, nodeSelector: {pool: edge}, tolerations: [{key: edge, operator: Exists}]}
    - apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: gateway}
      spec: {minAvailable: 100%, selector: *gateway}
timeline:
  - {at: 5, action: fail, node: edge-0}
  - {at: 15, action: recover, node: edge-0}
  - {at: 65, action: fail, zone: a, deleteAfter: 10m, actor: cloud}
  - {at: 100, action: drain, node: edge-0}
  - {at: 105, action: delete, kind: Pod, workload: deployment/gateway, count: 1, evict: true}
  - {at: 140, action: delete, kind: PodDisruptionBudget, name: gateway}
  - {at: 200, action: uncordon, node: edge-0}
expect:
  - {workload: deployment/web, from: 0, serving: {min: 6}}
  - {workload: deployment/web, at: 1500, serving: {min: 6}}
