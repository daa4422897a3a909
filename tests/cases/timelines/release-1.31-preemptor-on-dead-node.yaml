about: With no queueing hints, a taint on its nominated node does not wake a preemptor.
scenario:
  name: release-1.31-preemptor-on-dead-node
  settings: {kubernetes: '1.31', nodeMonitorGracePeriod: 35s}
  cluster:
    nodeGroups:
    - {name: worker, count: 2, cpu: 2}
    objects:
    - apiVersion: scheduling.k8s.io/v1
      kind: PriorityClass
      metadata: {name: low}
      value: 1
    - apiVersion: scheduling.k8s.io/v1
      kind: PriorityClass
      metadata: {name: middle}
      value: 50
    - apiVersion: scheduling.k8s.io/v1
      kind: PriorityClass
      metadata: {name: high}
      value: 100
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: filler}
      spec:
        replicas: 1
        selector:
          matchLabels: {app: filler}
        template:
          metadata:
            labels: {app: filler}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: '2'}
            priorityClassName: low
            nodeSelector: {kubernetes.io/hostname: worker-0}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: batch}
      spec:
        replicas: 1
        selector:
          matchLabels: {app: batch}
        template:
          metadata:
            labels: {app: batch}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: '2'}
            priorityClassName: middle
            nodeSelector: {kubernetes.io/hostname: worker-1}
  timeline:
  - {at: 9, action: fail, node: worker-0}
  - at: 11
    action: apply
    objects:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: api}
      spec:
        replicas: 1
        selector:
          matchLabels: {app: api}
        template:
          metadata:
            labels: {app: api}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: '2'}
            priorityClassName: high
probes:
- at: 22
  workload: deployment/api
  omit: [messages]
- at: 66
  workload: deployment/api
  omit: [messages]
- {at: 66, workload: deployment/batch}
runs: 2
observed:
  - {at: 22, namespace: default, workload: deployment/api, key: kubernetes.io/hostname, ready: 0, pending: 1, terminating: 0, unlabelled: 0, counts: [0, 0], domains: {worker-0: 0, worker-1: 0}}
  - {at: 66, namespace: default, workload: deployment/api, key: kubernetes.io/hostname, ready: 0, pending: 1, terminating: 0, unlabelled: 0, counts: [0, 0], domains: {worker-0: 0, worker-1: 0}}
  - {at: 66, namespace: default, workload: deployment/batch, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {worker-0: 0, worker-1: 1}, messages: []}
