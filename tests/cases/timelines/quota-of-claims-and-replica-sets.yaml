about: A quota on storage keeps a StatefulSet from making its third pod, and one on ReplicaSets keeps a rollout from starting.
scenario:
  name: quota-of-claims-and-replica-sets
  cluster:
    nodeGroups:
    - {name: worker, count: 2}
    objects:
    - apiVersion: v1
      kind: ResourceQuota
      metadata: {name: team}
      spec:
        hard: {none.storageclass.storage.k8s.io/requests.storage: 5Gi, count/replicasets.apps: '1'}
    - apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: db}
      spec:
        replicas: 3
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
        podManagementPolicy: Parallel
        volumeClaimTemplates:
        - metadata: {name: data}
          spec:
            accessModes: [ReadWriteOnce]
            storageClassName: none
            resources:
              requests: {storage: 2Gi}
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
        strategy:
          rollingUpdate: {maxUnavailable: 1}
  timeline:
  - at: 10
    action: patch
    kind: Deployment
    name: web
    patch:
      spec:
        template:
          spec:
            nodeSelector: {pool: none}
probes:
- at: 20
  workload: statefulset/db
  omit: [domains, counts]
- at: 20
  workload: deployment/web
  omit: [domains, counts]
runs: 2
observed:
  - {at: 20, namespace: default, workload: statefulset/db, key: kubernetes.io/hostname, ready: 0, pending: 2, terminating: 0, unlabelled: 0, messages: ['0/2 nodes are available: pod has unbound immediate PersistentVolumeClaims. not found']}
  - {at: 20, namespace: default, workload: deployment/web, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, messages: []}
