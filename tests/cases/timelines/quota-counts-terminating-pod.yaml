about: A pod that is stuck Terminating fills the quota. After two grace periods it still does, until another pod's removal
  has the quota counted again.
scenario:
  name: quota-counts-terminating-pod
  cluster:
    nodeGroups:
    - {name: worker, count: 2}
    objects:
    - apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team}
      spec:
        hard: {pods: '2'}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 1
        selector:
          matchLabels: {app: web}
        template:
          metadata:
            labels: {app: web}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m}
            terminationGracePeriodSeconds: 4
            nodeSelector: {kubernetes.io/hostname: worker-0}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: other}
      spec:
        replicas: 1
        selector:
          matchLabels: {app: other}
        template:
          metadata:
            labels: {app: other}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m}
            nodeSelector: {kubernetes.io/hostname: worker-1}
  timeline:
  - {at: 8, action: fail, node: worker-0}
  - {at: 10, action: delete, kind: Pod, workload: deployment/web}
  - {at: 32, action: scale, workload: deployment/other, replicas: 0}
  - {at: 40, action: scale, workload: deployment/web, replicas: 3}
probes:
- at: 30
  workload: deployment/web
  omit: []
- at: 46
  workload: deployment/web
  omit: []
runs: 1
observed:
  - {at: 30, namespace: default, workload: deployment/web, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 1, unlabelled: 0, counts: [0, 0], domains: {worker-0: 0, worker-1: 0}, messages: []}
  - {at: 46, namespace: default, workload: deployment/web, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 1, unlabelled: 0, counts: [2, 0], domains: {worker-0: 2, worker-1: 0}, messages: []}
