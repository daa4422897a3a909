# No pod can run on the tainted control-plane node, yet by default it counts as a domain, with 0 pods. With maxSkew 1
# each worker may then hold only one pod, and the rest stay Pending. `nodeTaintsPolicy: Honor` leaves the node out.
name: tainted-node-is-a-domain
cluster:
  nodeGroups:
    - {name: control-plane, count: 1, taints: ["node-role.kubernetes.io/control-plane:NoSchedule"]}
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
                whenUnsatisfiable: DoNotSchedule
                labelSelector: {matchLabels: {app: web}}
timeline:
  - {at: 1m, action: scale, workload: deployment/web, replicas: 4}
  - at: 5m
    action: patch
    kind: Deployment
    name: web
    type: json
    patch: [{op: add, path: /spec/template/spec/topologySpreadConstraints/0/nodeTaintsPolicy, value: Honor}]
expect:
  - name: two pods stay Pending on a nearly empty cluster
    workload: deployment/web
    from: 2m
    to: 4m
    pending: {min: 2}
  - name: with Honor, all four run
    workload: deployment/web
    at: 6m
    ready: {min: 4}
    rolledOut: true
