about: A scale wakes a refused ReplicaSet at once. Room that another workload gives up does not.
scenario:
  name: quota-freed-by-others
  cluster:
    nodeGroups:
    - {name: worker, count: 2}
    objects:
    - apiVersion: v1
      kind: Namespace
      metadata: {name: a}
    - apiVersion: v1
      kind: Namespace
      metadata: {name: b}
    - apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team, namespace: a}
      spec:
        hard: {requests.cpu: 200m}
    - apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team, namespace: b}
      spec:
        hard: {requests.cpu: 200m}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: old, namespace: a}
      spec:
        replicas: 2
        selector:
          matchLabels: {app: old}
        template:
          metadata:
            labels: {app: old}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: old, namespace: b}
      spec:
        replicas: 2
        selector:
          matchLabels: {app: old}
        template:
          metadata:
            labels: {app: old}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m}
  timeline:
  - at: 6
    action: apply
    objects:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: new, namespace: a}
      spec:
        replicas: 1
        selector:
          matchLabels: {app: new}
        template:
          metadata:
            labels: {app: new}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: new, namespace: b}
      spec:
        replicas: 1
        selector:
          matchLabels: {app: new}
        template:
          metadata:
            labels: {app: new}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m}
  - {at: 29, action: scale, workload: deployment/old, namespace: a, replicas: 0}
  - {at: 29, action: scale, workload: deployment/old, namespace: b, replicas: 0}
  - {at: 35, action: scale, workload: deployment/new, namespace: b, replicas: 2}
probes:
- at: 28
  workload: deployment/new
  namespace: a
  omit: [domains, counts]
- at: 42
  workload: deployment/new
  namespace: a
  omit: [domains, counts]
- at: 42
  workload: deployment/new
  namespace: b
  omit: [domains, counts]
- at: 55
  workload: deployment/new
  namespace: a
  omit: [domains, counts]
runs: 2
observed:
  - {at: 28, namespace: a, workload: deployment/new, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 42, namespace: a, workload: deployment/new, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 42, namespace: b, workload: deployment/new, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 55, namespace: a, workload: deployment/new, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, messages: []}
