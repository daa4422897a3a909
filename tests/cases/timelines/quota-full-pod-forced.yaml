about: With the quota full and the owner in back-off, a pod that is deleted by force is replaced at once.
scenario:
  name: quota-full-pod-forced
  cluster:
    nodeGroups:
    - {name: worker, count: 2}
    objects:
    - apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team, namespace: pods-a}
      spec:
        hard: {pods: '2'}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: pods-a}
      spec:
        replicas: 3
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
                requests: {cpu: 100m, memory: 128Mi}
    - apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team, namespace: cpu-a}
      spec:
        hard: {requests.cpu: 200m}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: cpu-a}
      spec:
        replicas: 3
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
                requests: {cpu: 100m, memory: 128Mi}
    - apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team, namespace: pods-b}
      spec:
        hard: {pods: '2'}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: pods-b}
      spec:
        replicas: 3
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
                requests: {cpu: 100m, memory: 128Mi}
    - apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team, namespace: cpu-b}
      spec:
        hard: {requests.cpu: 200m}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: cpu-b}
      spec:
        replicas: 3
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
                requests: {cpu: 100m, memory: 128Mi}
    - apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team, namespace: sts}
      spec:
        hard: {pods: '2'}
    - apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: web, namespace: sts}
      spec:
        replicas: 3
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
                requests: {cpu: 100m, memory: 128Mi}
        podManagementPolicy: Parallel
    - apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team, namespace: exact}
      spec:
        hard: {pods: '2'}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web, namespace: exact}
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
                requests: {cpu: 100m, memory: 128Mi}
  timeline:
  - {at: 24, action: delete, kind: Pod, namespace: pods-a, workload: deployment/web,
    count: 1, force: true}
  - {at: 25, action: delete, kind: Pod, namespace: cpu-a, workload: deployment/web,
    count: 1, force: true}
  - {at: 26, action: delete, kind: Pod, namespace: pods-b, workload: deployment/web,
    count: 1, force: true}
  - {at: 27, action: delete, kind: Pod, namespace: cpu-b, workload: deployment/web,
    count: 1, force: true}
  - {at: 28, action: delete, kind: Pod, namespace: sts, workload: statefulset/web,
    count: 1, force: true}
  - {at: 29, action: delete, kind: Pod, namespace: exact, workload: deployment/web,
    count: 1, force: true}
probes:
- at: 20
  namespace: pods-a
  workload: deployment/web
  omit: [domains, counts]
- at: 37
  namespace: pods-a
  workload: deployment/web
  omit: [domains, counts]
- at: 20
  namespace: cpu-a
  workload: deployment/web
  omit: [domains, counts]
- at: 37
  namespace: cpu-a
  workload: deployment/web
  omit: [domains, counts]
- at: 20
  namespace: pods-b
  workload: deployment/web
  omit: [domains, counts]
- at: 37
  namespace: pods-b
  workload: deployment/web
  omit: [domains, counts]
- at: 20
  namespace: cpu-b
  workload: deployment/web
  omit: [domains, counts]
- at: 37
  namespace: cpu-b
  workload: deployment/web
  omit: [domains, counts]
- at: 20
  namespace: sts
  workload: statefulset/web
  omit: [domains, counts]
- at: 37
  namespace: sts
  workload: statefulset/web
  omit: [domains, counts]
- at: 20
  namespace: exact
  workload: deployment/web
  omit: [domains, counts]
- at: 37
  namespace: exact
  workload: deployment/web
  omit: [domains, counts]
runs: 3
observed:
  - {at: 20, namespace: pods-a, workload: deployment/web, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 37, namespace: pods-a, workload: deployment/web, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 20, namespace: cpu-a, workload: deployment/web, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 37, namespace: cpu-a, workload: deployment/web, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 20, namespace: pods-b, workload: deployment/web, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 37, namespace: pods-b, workload: deployment/web, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 20, namespace: cpu-b, workload: deployment/web, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 37, namespace: cpu-b, workload: deployment/web, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 20, namespace: sts, workload: statefulset/web, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 37, namespace: sts, workload: statefulset/web, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 20, namespace: exact, workload: deployment/web, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 37, namespace: exact, workload: deployment/web, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, messages: []}
