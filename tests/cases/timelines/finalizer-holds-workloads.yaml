about: A deleted workload that a finalizer holds keeps its pods, and its own controller stops working. Its pods go when the
  finalizer does.
scenario:
  name: finalizer-holds-workloads
  cluster:
    nodeGroups:
    - {name: worker, count: 1}
    objects:
    - apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: web
        finalizers: [example.com/hand-over]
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
    - apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: db
        finalizers: [example.com/hand-over]
      spec:
        replicas: 1
        selector:
          matchLabels: {app: db}
        serviceName: db
        template:
          metadata:
            labels: {app: db}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m}
    - apiVersion: apps/v1
      kind: DaemonSet
      metadata:
        name: agent
        finalizers: [example.com/hand-over]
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
                requests: {cpu: 100m}
  timeline:
  - {at: 7, action: delete, kind: Deployment, name: web}
  - {at: 7, action: delete, kind: StatefulSet, name: db}
  - {at: 7, action: delete, kind: DaemonSet, name: agent}
  - {at: 14, action: delete, kind: Pod, selector: app}
  - {at: 14, action: scale, workload: deployment/web, replicas: 3}
  - at: 24
    action: patch
    kind: Deployment
    name: web
    type: merge
    patch:
      metadata: {finalizers: null}
probes:
- {at: 12, workload: deployment/web}
- {at: 12, workload: statefulset/db}
- {at: 12, workload: daemonset/agent}
- {at: 22, workload: deployment/web}
- {at: 22, workload: statefulset/db}
- {at: 22, workload: daemonset/agent}
- {at: 31, workload: deployment/web}
- {at: 31, workload: statefulset/db}
- {at: 31, workload: daemonset/agent}
runs: 2
observed:
  - {at: 12, namespace: default, workload: deployment/web, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [2], domains: {worker-0: 2}, messages: []}
  - {at: 12, namespace: default, workload: statefulset/db, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1], domains: {worker-0: 1}, messages: []}
  - {at: 12, namespace: default, workload: daemonset/agent, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1], domains: {worker-0: 1}, messages: []}
  - {at: 22, namespace: default, workload: deployment/web, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [2], domains: {worker-0: 2}, messages: []}
  - {at: 22, namespace: default, workload: statefulset/db, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0], domains: {worker-0: 0}, messages: []}
  - {at: 22, namespace: default, workload: daemonset/agent, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0], domains: {worker-0: 0}, messages: []}
  - {at: 31, namespace: default, workload: deployment/web, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0], domains: {worker-0: 0}, messages: []}
  - {at: 31, namespace: default, workload: statefulset/db, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0], domains: {worker-0: 0}, messages: []}
  - {at: 31, namespace: default, workload: daemonset/agent, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0], domains: {worker-0: 0}, messages: []}
