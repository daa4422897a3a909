about: A rollout to another node ends if the old pod goes first, if the disk takes many nodes, or if it needs no attaching. Pods on one node share a disk.
scenario:
  name: disks-follow-their-pods
  cluster:
    nodeGroups:
      - {name: node, count: 2}
    objects:
      - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk.csi.example.com}, spec: {attachRequired: true}}
      - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: files.csi.example.com}, spec: {attachRequired: false}}
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: pv-recreate}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], storageClassName: disk, csi: {driver: disk.csi.example.com, volumeHandle: recreate}, claimRef: {namespace: default, name: recreate}}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: recreate}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, volumeName: pv-recreate, resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: pv-many}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce, ReadOnlyMany], storageClassName: disk, csi: {driver: disk.csi.example.com, volumeHandle: many}, claimRef: {namespace: default, name: many}}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: many}, spec: {accessModes: [ReadWriteOnce, ReadOnlyMany], storageClassName: disk, volumeName: pv-many, resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: pv-plain}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], storageClassName: disk, csi: {driver: files.csi.example.com, volumeHandle: plain}, claimRef: {namespace: default, name: plain}}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: plain}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, volumeName: pv-plain, resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: pv-stuck}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], storageClassName: disk, csi: {driver: disk.csi.example.com, volumeHandle: stuck}, claimRef: {namespace: default, name: stuck}}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: stuck}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, volumeName: pv-stuck, resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: pv-shared}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], storageClassName: disk, csi: {driver: disk.csi.example.com, volumeHandle: shared}, claimRef: {namespace: default, name: shared}}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: shared}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, volumeName: pv-shared, resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: recreate}, spec: {replicas: 1, strategy: {type: Recreate}, selector: {matchLabels: {app: recreate}}, template: {metadata: {labels: {app: recreate}}, spec: {containers: [{name: main, image: 'app:1'}], volumes: [{name: recreate, persistentVolumeClaim: {claimName: recreate}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}]}}}}}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: many}, spec: {replicas: 1, selector: {matchLabels: {app: many}}, template: {metadata: {labels: {app: many}}, spec: {containers: [{name: main, image: 'app:1'}], volumes: [{name: many, persistentVolumeClaim: {claimName: many}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}]}}}}}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: plain}, spec: {replicas: 1, selector: {matchLabels: {app: plain}}, template: {metadata: {labels: {app: plain}}, spec: {containers: [{name: main, image: 'app:1'}], volumes: [{name: plain, persistentVolumeClaim: {claimName: plain}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}]}}}}}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: stuck}, spec: {replicas: 1, selector: {matchLabels: {app: stuck}}, template: {metadata: {labels: {app: stuck}}, spec: {containers: [{name: main, image: 'app:1'}], volumes: [{name: stuck, persistentVolumeClaim: {claimName: stuck}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}]}}}}}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: shared}, spec: {replicas: 2, selector: {matchLabels: {app: shared}}, template: {metadata: {labels: {app: shared}}, spec: {containers: [{name: main, image: 'app:1'}], volumes: [{name: shared, persistentVolumeClaim: {claimName: shared}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}]}}}}}}
  timeline:
    - {at: 14, action: patch, kind: Deployment, name: recreate, patch: {spec: {template: {spec: {affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}]}}}}}}}
    - {at: 17, action: patch, kind: Deployment, name: many, patch: {spec: {template: {spec: {affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}]}}}}}}}
    - {at: 20, action: patch, kind: Deployment, name: plain, patch: {spec: {template: {spec: {affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}]}}}}}}}
    - {at: 23, action: patch, kind: Deployment, name: stuck, patch: {spec: {template: {spec: {affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}]}}}}}}}
    - {at: 42, action: drain, node: node-0}
probes:
  - {at: 12, workload: deployment/recreate}
  - {at: 12, workload: deployment/many}
  - {at: 12, workload: deployment/plain}
  - {at: 12, workload: deployment/stuck}
  - {at: 12, workload: deployment/shared}
  - {at: 38, workload: deployment/recreate}
  - {at: 38, workload: deployment/many}
  - {at: 38, workload: deployment/plain}
  - {at: 38, workload: deployment/stuck}
  - {at: 38, workload: deployment/shared}
  - {at: 62, workload: deployment/recreate}
  - {at: 62, workload: deployment/many}
  - {at: 62, workload: deployment/plain}
  - {at: 62, workload: deployment/stuck}
  - {at: 62, workload: deployment/shared}
runs: 1
observed:
  - {at: 12, namespace: default, workload: deployment/recreate, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {node-0: 1, node-1: 0}, messages: []}
  - {at: 12, namespace: default, workload: deployment/many, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {node-0: 1, node-1: 0}, messages: []}
  - {at: 12, namespace: default, workload: deployment/plain, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {node-0: 1, node-1: 0}, messages: []}
  - {at: 12, namespace: default, workload: deployment/stuck, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {node-0: 1, node-1: 0}, messages: []}
  - {at: 12, namespace: default, workload: deployment/shared, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [2, 0], domains: {node-0: 2, node-1: 0}, messages: []}
  - {at: 38, namespace: default, workload: deployment/recreate, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {node-0: 0, node-1: 1}, messages: []}
  - {at: 38, namespace: default, workload: deployment/many, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {node-0: 0, node-1: 1}, messages: []}
  - {at: 38, namespace: default, workload: deployment/plain, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {node-0: 0, node-1: 1}, messages: []}
  - {at: 38, namespace: default, workload: deployment/stuck, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 1], domains: {node-0: 1, node-1: 1}, messages: []}
  - {at: 38, namespace: default, workload: deployment/shared, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [2, 0], domains: {node-0: 2, node-1: 0}, messages: []}
  - {at: 62, namespace: default, workload: deployment/recreate, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {node-0: 0, node-1: 1}, messages: []}
  - {at: 62, namespace: default, workload: deployment/many, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {node-0: 0, node-1: 1}, messages: []}
  - {at: 62, namespace: default, workload: deployment/plain, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {node-0: 0, node-1: 1}, messages: []}
  - {at: 62, namespace: default, workload: deployment/stuck, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {node-0: 0, node-1: 1}, messages: []}
  - {at: 62, namespace: default, workload: deployment/shared, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [2, 0], domains: {node-0: 0, node-1: 2}, messages: []}
