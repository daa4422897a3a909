about: Claims take the smallest volume that fits, outlive a delete while in use, and leave a retained volume unusable.
scenario:
  name: volume-binding-and-claim-protection
  cluster:
    nodeGroups:
      - {name: old, count: 2, labels: {pool: old}}
      - {name: new, count: 2, labels: {pool: new}}
    objects:
      - apiVersion: storage.k8s.io/v1
        kind: StorageClass
        metadata: {name: now}
        provisioner: kubernetes.io/no-provisioner
        volumeBindingMode: Immediate
      - apiVersion: storage.k8s.io/v1
        kind: StorageClass
        metadata: {name: scratch}
        provisioner: kubernetes.io/no-provisioner
        volumeBindingMode: WaitForFirstConsumer
      - apiVersion: storage.k8s.io/v1
        kind: StorageClass
        metadata: {name: standard, annotations: {storageclass.kubernetes.io/is-default-class: 'true'}}
        provisioner: kubernetes.io/no-provisioner
        volumeBindingMode: WaitForFirstConsumer
      - apiVersion: v1
        kind: PersistentVolume
        metadata: {name: large}
        spec:
          capacity: {storage: 5Gi}
          accessModes: [ReadWriteOnce]
          storageClassName: now
          csi: {driver: disk.example, volumeHandle: large}
          nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In, values: [old]}]}]}}
      - apiVersion: v1
        kind: PersistentVolume
        metadata: {name: small}
        spec:
          capacity: {storage: 1Gi}
          accessModes: [ReadWriteOnce]
          storageClassName: now
          csi: {driver: disk.example, volumeHandle: small}
          nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In, values: [new]}]}]}}
      - apiVersion: v1
        kind: PersistentVolume
        metadata: {name: scratch}
        spec:
          capacity: {storage: 1Gi}
          accessModes: [ReadWriteOnce]
          storageClassName: scratch
          csi: {driver: disk.example, volumeHandle: scratch}
          nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In, values: [new]}]}]}}
      - apiVersion: v1
        kind: PersistentVolume
        metadata: {name: first}
        spec:
          capacity: {storage: 1Gi}
          accessModes: [ReadWriteOnce]
          storageClassName: standard
          csi: {driver: disk.example, volumeHandle: first}
          nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In, values: [old]}]}]}}
      - apiVersion: v1
        kind: PersistentVolume
        metadata: {name: second}
        spec:
          capacity: {storage: 1Gi}
          accessModes: [ReadWriteOnce]
          storageClassName: standard
          csi: {driver: disk.example, volumeHandle: second}
          nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In, values: [old]}]}]}}
      - apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: shared}
        spec: {accessModes: [ReadWriteOnce], storageClassName: now, resources: {requests: {storage: 1Gi}}}
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: user}
        spec:
          replicas: 1
          selector: {matchLabels: {app: user}}
          template:
            metadata: {labels: {app: user}}
            spec: {containers: [{name: main, image: 'app:1'}], volumes: [{name: data, persistentVolumeClaim: {claimName: shared}}]}
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: temp}
        spec:
          replicas: 2
          selector: {matchLabels: {app: temp}}
          template:
            metadata: {labels: {app: temp}}
            spec: {containers: [{name: main, image: 'app:1'}], volumes: [{name: data, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], storageClassName: scratch, resources: {requests: {storage: 1Gi}}}}}}]}
      - apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: db}
        spec:
          replicas: 2
          persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}
          volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
          selector: {matchLabels: {app: db}}
          template:
            metadata: {labels: {app: db}}
            spec: {containers: [{name: main, image: 'app:1'}]}
  timeline:
    - {at: 26, action: delete, kind: PersistentVolumeClaim, name: shared}
    - {at: 26, action: scale, workload: statefulset/db, replicas: 1}
    - {at: 28, action: scale, workload: deployment/user, replicas: 2}
    - {at: 40, action: scale, workload: statefulset/db, replicas: 2}
    - {at: 40, action: scale, workload: deployment/user, replicas: 0}
    - {at: 50, action: scale, workload: deployment/user, replicas: 1}
probes:
  - {at: 21, workload: deployment/user, key: pool}
  - {at: 21, workload: deployment/temp, key: pool}
  - {at: 21, workload: statefulset/db, key: pool}
  - {at: 35, workload: deployment/user, key: pool}
  - {at: 35, workload: statefulset/db, key: pool}
  - {at: 56, workload: deployment/user, key: pool}
  - {at: 56, workload: statefulset/db, key: pool}
runs: 2
observed:
  - {at: 21, namespace: default, workload: deployment/user, key: pool, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {new: 1, old: 0}, messages: []}
  - {at: 21, namespace: default, workload: deployment/temp, key: pool, ready: 1, pending: 1, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {new: 1, old: 0}, messages: ['0/4 nodes are available: 4 node(s) didn''t find available persistent volumes to bind.']}
  - {at: 21, namespace: default, workload: statefulset/db, key: pool, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [2, 0], domains: {new: 0, old: 2}, messages: []}
  - {at: 35, namespace: default, workload: deployment/user, key: pool, ready: 1, pending: 1, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {new: 1, old: 0}, messages: ['0/4 nodes are available: persistentvolumeclaim "shared" is being deleted. not found']}
  - {at: 35, namespace: default, workload: statefulset/db, key: pool, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {new: 0, old: 1}, messages: []}
  - {at: 56, namespace: default, workload: deployment/user, key: pool, ready: 0, pending: 1, terminating: 0, unlabelled: 0, counts: [0, 0], domains: {new: 0, old: 0}, messages: ['0/4 nodes are available: persistentvolumeclaim "shared" not found. not found']}
  - {at: 56, namespace: default, workload: statefulset/db, key: pool, ready: 1, pending: 1, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {new: 0, old: 1}, messages: ['0/4 nodes are available: 4 node(s) didn''t find available persistent volumes to bind.']}
