about: A stopped pod that a finalizer holds uses up its budget, and a drain that begins later waits for it. Both end with
  the finalizer.
scenario:
  name: finalizer-and-budget
  cluster:
    nodeGroups:
    - {name: old, count: 2}
    - {name: new, count: 1}
    objects:
    - apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: db}
      spec:
        replicas: 2
        selector:
          matchLabels: {app: db}
        serviceName: db
        podManagementPolicy: Parallel
        template:
          metadata:
            labels: {app: db}
            finalizers: [example.com/hand-over]
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m}
            nodeSelector: {kubernetes.io/hostname: old-0}
    - apiVersion: policy/v1
      kind: PodDisruptionBudget
      metadata: {name: db}
      spec:
        maxUnavailable: 1
        selector:
          matchLabels: {app: db}
    - apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: bus}
      spec:
        replicas: 1
        selector:
          matchLabels: {app: bus}
        serviceName: bus
        template:
          metadata:
            labels: {app: bus}
            finalizers: [example.com/hand-over]
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m}
            nodeSelector: {kubernetes.io/hostname: new-0}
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
            nodeSelector: {kubernetes.io/hostname: old-1}
  timeline:
  - {at: 7, action: delete, kind: Pod, name: db-0}
  - {at: 7, action: delete, kind: Pod, name: bus-0}
  - {at: 11, action: drain, node: old-0}
  - {at: 11, action: drain, selector: 'kubernetes.io/hostname in (new-0,old-1)'}
  - at: 23
    action: patch
    kind: Pod
    name: bus-0
    type: merge
    patch:
      metadata: {finalizers: null}
probes:
- at: 21
  workload: statefulset/db
  omit: [messages]
- at: 21
  workload: statefulset/bus
  omit: [messages]
- at: 21
  workload: deployment/web
  omit: [messages]
- at: 33
  workload: statefulset/db
  omit: [messages]
- at: 33
  workload: statefulset/bus
  omit: [messages]
- at: 33
  workload: deployment/web
  omit: [messages]
runs: 2
observed:
  - {at: 21, namespace: default, workload: statefulset/db, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 1, unlabelled: 0, counts: [1, 0, 0], domains: {new-0: 0, old-0: 1, old-1: 0}}
  - {at: 21, namespace: default, workload: statefulset/bus, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 1, unlabelled: 0, counts: [0, 0, 0], domains: {new-0: 0, old-0: 0, old-1: 0}}
  - {at: 21, namespace: default, workload: deployment/web, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0, 0], domains: {new-0: 0, old-0: 0, old-1: 1}}
  - {at: 33, namespace: default, workload: statefulset/db, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 1, unlabelled: 0, counts: [1, 0, 0], domains: {new-0: 0, old-0: 1, old-1: 0}}
  - {at: 33, namespace: default, workload: statefulset/bus, key: kubernetes.io/hostname, ready: 0, pending: 1, terminating: 0, unlabelled: 0, counts: [0, 0, 0], domains: {new-0: 0, old-0: 0, old-1: 0}}
  - {at: 33, namespace: default, workload: deployment/web, key: kubernetes.io/hostname, ready: 0, pending: 1, terminating: 0, unlabelled: 0, counts: [0, 0, 0], domains: {new-0: 0, old-0: 0, old-1: 0}}
