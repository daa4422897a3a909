about: 'Raising a quota wakes no controller. Each comes back when its own back-off ends: a Job at 31 s, the others at 41 s.'
scenario:
  name: quota-raised-waits-for-back-off
  cluster:
    nodeGroups:
    - {name: worker, count: 2}
    objects:
    - apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team}
      spec:
        hard: {pods: '0'}
  timeline:
  - at: 5
    action: apply
    objects:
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
    - apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: db}
      spec:
        replicas: 1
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
                requests: {cpu: 100m}
        serviceName: db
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
                requests: {cpu: 100m}
    - apiVersion: batch/v1
      kind: Job
      metadata:
        name: batch
        annotations: {cluster-twin/run-time: 10m}
      spec:
        template:
          metadata:
            labels: {app: batch}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m}
            restartPolicy: Never
  - at: 29
    action: patch
    kind: ResourceQuota
    name: team
    patch:
      spec:
        hard: {pods: '10'}
probes:
- at: 33
  workload: job/batch
  omit: [domains, counts]
- at: 42
  workload: job/batch
  omit: [domains, counts]
- at: 41
  workload: deployment/web
  omit: [domains, counts]
- at: 41
  workload: statefulset/db
  omit: [domains, counts]
- at: 41
  workload: daemonset/agent
  omit: [domains, counts]
- at: 55
  workload: deployment/web
  omit: [domains, counts]
- at: 55
  workload: statefulset/db
  omit: [domains, counts]
- at: 55
  workload: daemonset/agent
  omit: [domains, counts]
runs: 2
observed:
  - {at: 33, namespace: default, workload: job/batch, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 42, namespace: default, workload: job/batch, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 41, namespace: default, workload: deployment/web, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 41, namespace: default, workload: statefulset/db, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 41, namespace: default, workload: daemonset/agent, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 55, namespace: default, workload: deployment/web, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 55, namespace: default, workload: statefulset/db, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 55, namespace: default, workload: daemonset/agent, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, messages: []}
