about: Up to 1.33, a Parallel StatefulSet's update does not wait for minReadySeconds.
scenario:
  name: release-1.33-parallel-statefulset-update
  settings: {kubernetes: '1.33', podStartup: 10s}
  cluster:
    nodeGroups:
    - {name: worker, count: 1}
    objects:
    - apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: db}
      spec:
        replicas: 2
        selector:
          matchLabels: {app: db}
        template:
          metadata:
            labels: {app: db}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m, memory: 128Mi}
        podManagementPolicy: Parallel
        minReadySeconds: 20
  timeline:
  - at: 34
    action: patch
    kind: StatefulSet
    name: db
    patch:
      spec:
        template:
          spec:
            containers:
            - {name: main, image: 'app:2'}
probes:
- {at: 31, workload: statefulset/db}
- {at: 40, workload: statefulset/db}
- {at: 50, workload: statefulset/db}
- {at: 60, workload: statefulset/db}
runs: 2
observed:
  - {at: 31, namespace: default, workload: statefulset/db, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [2], domains: {worker-0: 2}, messages: []}
  - {at: 40, namespace: default, workload: statefulset/db, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [2], domains: {worker-0: 2}, messages: []}
  - {at: 50, namespace: default, workload: statefulset/db, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [2], domains: {worker-0: 2}, messages: []}
  - {at: 60, namespace: default, workload: statefulset/db, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [2], domains: {worker-0: 2}, messages: []}
