about: A stopped pod that a finalizer holds takes no room and repels no pod. A claim that one holds stays, and no pod can
  use it.
scenario:
  name: finalizer-frees-the-room
  cluster:
    nodeGroups:
    - {name: worker, count: 1, cpu: 2}
    objects:
    - apiVersion: v1
      kind: PersistentVolume
      metadata: {name: disk}
      spec:
        capacity: {storage: 1Gi}
        accessModes: [ReadWriteOnce]
        hostPath: {path: /data}
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: data
        finalizers: [example.com/hand-over]
      spec:
        accessModes: [ReadWriteOnce]
        volumeName: disk
        resources:
          requests: {storage: 1Gi}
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
            finalizers: [example.com/hand-over]
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 1500m}
            affinity:
              podAntiAffinity:
                requiredDuringSchedulingIgnoredDuringExecution:
                - topologyKey: kubernetes.io/hostname
                  labelSelector:
                    matchLabels: {app: web}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: db}
      spec:
        replicas: 0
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
            volumes:
            - name: data
              persistentVolumeClaim: {claimName: data}
  timeline:
  - {at: 7, action: delete, kind: Pod, selector: app=web}
  - {at: 7, action: delete, kind: PersistentVolumeClaim, name: data}
  - {at: 11, action: scale, workload: deployment/db, replicas: 1}
probes:
- {at: 20, workload: deployment/web}
- {at: 20, workload: deployment/db}
runs: 2
observed:
  - {at: 20, namespace: default, workload: deployment/web, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 1, unlabelled: 0, counts: [1], domains: {worker-0: 1}, messages: []}
  - {at: 20, namespace: default, workload: deployment/db, key: kubernetes.io/hostname, ready: 0, pending: 1, terminating: 0, unlabelled: 0, counts: [0], domains: {worker-0: 0}, messages: ['0/1 nodes are available: persistentvolumeclaim "data" is being deleted. not found']}
