about: A stopped pod that a finalizer holds does not hold up a DaemonSet. A Recreate waits for it, and so does a StatefulSet,
  even after a forced delete, until a patch removes the finalizer.
scenario:
  name: finalizer-holds-the-name
  cluster:
    nodeGroups:
    - {name: worker, count: 1, cpu: 2}
    objects:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 1
        selector:
          matchLabels: {app: web}
        strategy: {type: Recreate}
        template:
          metadata:
            labels: {app: web}
            finalizers: [example.com/hand-over]
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 1500m}
    - apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: agent}
      spec:
        selector:
          matchLabels: {app: agent}
        template:
          metadata:
            labels: {app: agent}
            finalizers: [example.com/hand-over]
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m}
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
    - apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: bus}
      spec:
        replicas: 2
        selector:
          matchLabels: {app: bus}
        serviceName: bus
        podManagementPolicy: Parallel
        template:
          metadata:
            labels: {app: bus}
            finalizers: [example.com/hand-over]
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 10m}
  timeline:
  - {at: 8, action: restart, workload: deployment/web}
  - {at: 8, action: restart, workload: daemonset/agent}
  - {at: 8, action: delete, kind: Pod, name: db-0, force: true}
  - {at: 8, action: delete, kind: Pod, name: bus-0}
  - at: 22
    action: patch
    kind: Pod
    name: db-0
    type: merge
    patch:
      metadata: {finalizers: null}
  - at: 22
    action: patch
    kind: Pod
    name: bus-0
    type: merge
    patch:
      metadata: {finalizers: null}
probes:
- {at: 20, workload: deployment/web}
- {at: 20, workload: daemonset/agent}
- {at: 20, workload: statefulset/db}
- {at: 20, workload: statefulset/bus}
- {at: 31, workload: deployment/web}
- {at: 31, workload: daemonset/agent}
- {at: 31, workload: statefulset/db}
- {at: 31, workload: statefulset/bus}
runs: 2
observed:
  - {at: 20, namespace: default, workload: deployment/web, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 1, unlabelled: 0, counts: [0], domains: {worker-0: 0}, messages: []}
  - {at: 20, namespace: default, workload: daemonset/agent, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 1, unlabelled: 0, counts: [1], domains: {worker-0: 1}, messages: []}
  - {at: 20, namespace: default, workload: statefulset/db, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 1, unlabelled: 0, counts: [0], domains: {worker-0: 0}, messages: []}
  - {at: 20, namespace: default, workload: statefulset/bus, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 1, unlabelled: 0, counts: [1], domains: {worker-0: 1}, messages: []}
  - {at: 31, namespace: default, workload: deployment/web, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 1, unlabelled: 0, counts: [0], domains: {worker-0: 0}, messages: []}
  - {at: 31, namespace: default, workload: daemonset/agent, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 1, unlabelled: 0, counts: [1], domains: {worker-0: 1}, messages: []}
  - {at: 31, namespace: default, workload: statefulset/db, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1], domains: {worker-0: 1}, messages: []}
  - {at: 31, namespace: default, workload: statefulset/bus, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [2], domains: {worker-0: 2}, messages: []}
