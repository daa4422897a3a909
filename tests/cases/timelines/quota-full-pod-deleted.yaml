about: With the quota full, a deleted pod is replaced once it has gone.
scenario:
  name: quota-full-pod-deleted
  cluster:
    nodeGroups:
    - {name: worker, count: 2}
    objects:
    - apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team}
      spec:
        hard: {pods: '2'}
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
  timeline:
  - {at: 10, action: delete, kind: Pod, workload: deployment/web, node: worker-0}
probes:
- at: 9
  workload: deployment/web
  omit: [domains, counts]
- at: 26
  workload: deployment/web
  omit: [domains, counts]
runs: 2
observed:
  - {at: 9, namespace: default, workload: deployment/web, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 26, namespace: default, workload: deployment/web, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, messages: []}
