# At the cut two rollouts are under way. The Deployment's is then rolled back, which keeps the old pods that are left.
name: rollout
settings: {podStartup: 30}
cluster:
  nodeGroups: [{name: node, count: 3}]
  objects:
    - &web
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 4
        strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: &pod {containers: [{name: main, image: "app:1", command: [serve], args: [--key=example-key]}]}
    - apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: db}
      spec:
        replicas: 2
        serviceName: db
        minReadySeconds: 10
        selector: {matchLabels: {app: db}}
        template: {metadata: {labels: {app: db}}, spec: *pod}
timeline:
  - at: 80
    action: patch
    kind: Deployment
    name: web
    patch: &upgrade {spec: {template: {spec: {containers: [{name: main, image: "app:2"}]}}}}
  - {at: 110, action: patch, kind: StatefulSet, name: db, patch: *upgrade}
  - {at: 130, action: apply, objects: [*web], id: rollback}
expect:
  - {workload: deployment/web, at: 300, rolledOut: true}
