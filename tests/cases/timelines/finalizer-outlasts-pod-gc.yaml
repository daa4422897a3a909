about: Pod GC does not remove a pod that a finalizer holds, and a Node that a finalizer holds goes on taking pods.
scenario:
  name: finalizer-outlasts-pod-gc
  cluster:
    nodeGroups:
    - {name: worker, count: 2}
    objects:
    - apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: db}
      spec:
        replicas: 1
        selector:
          matchLabels: {app: db}
        serviceName: db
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
            nodeSelector: {kubernetes.io/hostname: worker-0}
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
            nodeSelector: {kubernetes.io/hostname: worker-1}
  timeline:
  - at: 5
    action: patch
    kind: Node
    name: worker-1
    patch:
      metadata:
        finalizers: [example.com/hand-over]
  - {at: 6, action: delete, kind: Node, name: worker-0}
  - {at: 6, action: delete, kind: Node, name: worker-1}
  - {at: 8, action: scale, workload: deployment/web, replicas: 2}
  - at: 86
    action: patch
    kind: Pod
    name: db-0
    type: merge
    patch:
      metadata: {finalizers: null}
  - at: 86
    action: patch
    kind: Node
    name: worker-1
    type: merge
    patch:
      metadata: {finalizers: null}
probes:
- at: 84
  workload: statefulset/db
  omit: [messages]
- at: 84
  workload: deployment/web
  omit: [messages]
- at: 92
  workload: statefulset/db
  omit: [messages]
- at: 92
  workload: deployment/web
  omit: [messages]
runs: 2
observed:
  - {at: 84, namespace: default, workload: statefulset/db, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 1, unlabelled: 0, counts: [0], domains: {worker-1: 0}}
  - {at: 84, namespace: default, workload: deployment/web, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [2], domains: {worker-1: 2}}
  - {at: 92, namespace: default, workload: statefulset/db, key: kubernetes.io/hostname, ready: 0, pending: 1, terminating: 0, unlabelled: 0, counts: [], domains: {}}
  - {at: 92, namespace: default, workload: deployment/web, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 2, counts: [], domains: {}}
