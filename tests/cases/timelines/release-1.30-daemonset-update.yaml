about: On 1.30, an old daemon pod that is not available does not count against maxUnavailable.
scenario:
  name: release-1.30-daemonset-update
  settings: {kubernetes: '1.30', podStartup: 14s}
  cluster:
    nodeGroups:
    - {name: worker, count: 3}
    objects:
    - apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: agent}
      spec:
        selector:
          matchLabels: {app: agent}
        template:
          metadata:
            labels: {app: agent}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m, memory: 128Mi}
  timeline:
  - at: 18
    action: apply
    objects:
    - apiVersion: v1
      kind: Node
      metadata:
        name: worker-3
        labels: {kubernetes.io/hostname: worker-3}
      spec: {}
      status:
        allocatable: {cpu: '4', memory: 16Gi, pods: '110'}
        conditions:
        - {type: Ready, status: 'True'}
  - at: 24
    action: patch
    kind: DaemonSet
    name: agent
    patch:
      spec:
        template:
          spec:
            containers:
            - {name: main, image: 'app:2'}
probes:
- {at: 22, workload: daemonset/agent}
- {at: 32, workload: daemonset/agent}
runs: 2
observed:
  - {at: 22, namespace: default, workload: daemonset/agent, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 1, 1, 1], domains: {worker-0: 1, worker-1: 1, worker-2: 1, worker-3: 1}, messages: []}
  - {at: 32, namespace: default, workload: daemonset/agent, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 1, 1, 1], domains: {worker-0: 1, worker-1: 1, worker-2: 1, worker-3: 1}, messages: []}
