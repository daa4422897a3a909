# One pod per node, and as many pods as nodes. With three replicas the default strategy rounds to maxSurge 1 and
# maxUnavailable 0: the new pod needs a free node, and no old pod may go until it is Ready. Allowing one pod to be
# unavailable breaks the deadlock.
name: rollout-deadlock
cluster:
  nodeGroups:
    - {name: worker, count: 3}
  objects:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 3
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers:
              - {name: web, image: "shop/web:1", resources: {requests: {cpu: 500m, memory: 512Mi}}}
            affinity:
              podAntiAffinity:
                requiredDuringSchedulingIgnoredDuringExecution:
                  - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}
timeline:
  - {at: 1m, action: restart, workload: deployment/web}
  - at: 15m
    action: patch
    kind: Deployment
    name: web
    patch: {spec: {strategy: {rollingUpdate: {maxUnavailable: 1}}}}
expect:
  - name: the rollout is stuck
    workload: deployment/web
    from: 2m
    to: 14m
    pending: {min: 1}
    ready: {min: 3}
  - name: with maxUnavailable 1 it finishes
    workload: deployment/web
    at: 17m
    rolledOut: true
