about: The quota has no room for a surge. Each new pod waits for an old one to go, and then for the back-off.
  No probe lies between 10 and 40 s, where a race between a pod's end and a retry decides.
scenario:
  name: quota-holds-rolling-update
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
        replicas: 2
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
        strategy:
          rollingUpdate: {maxUnavailable: 1, maxSurge: 1}
  timeline:
  - at: 10
    action: patch
    kind: Deployment
    name: web
    patch:
      spec:
        template:
          spec:
            nodeSelector: {kubernetes.io/hostname: worker-1}
probes:
- at: 9
  workload: deployment/web
  omit: []
- at: 40
  workload: deployment/web
  omit: []
- at: 70
  workload: deployment/web
  omit: []
runs: 2
observed:
  - {at: 9, namespace: default, workload: deployment/web, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 1], domains: {worker-0: 1, worker-1: 1}, messages: []}
  - {at: 40, namespace: default, workload: deployment/web, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [2, 0], domains: {worker-0: 0, worker-1: 2}, messages: []}
  - {at: 70, namespace: default, workload: deployment/web, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [2, 0], domains: {worker-0: 0, worker-1: 2}, messages: []}
