name: quota
cluster:
  nodeGroups:
    - {name: node, count: 2}
  objects:
    - {apiVersion: v1, kind: ResourceQuota, metadata: {name: team}, spec: {hard: {pods: 2, secrets: 5}}, status: {used: {secrets: 3}}}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 4
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec:
            containers: [{name: main, image: "app:1"}]
timeline:
  - {at: 10, action: fail, node: node-0}
  - {at: 20, action: delete, kind: Pod, workload: deployment/web, node: node-0}
  - {at: 100, action: patch, kind: ResourceQuota, name: team, patch: {spec: {hard: {secrets: 6}}}}
