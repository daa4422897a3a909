about: A disk that two pods share counts once. Preemption frees no place, since a victim's VolumeAttachment still counts. A new CSINode with a higher limit lets the pod in.
scenario:
  name: volume-limit-and-preemption
  cluster:
    nodeGroups:
      - {name: node, count: 1}
    objects:
      - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk.csi.example.com}, spec: {attachRequired: true}}
      - {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: node-0}, spec: {drivers: [{name: disk.csi.example.com, nodeID: node-0, allocatable: {count: 2}}]}}
      - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 100}
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: pv-pair}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], storageClassName: disk, csi: {driver: disk.csi.example.com, volumeHandle: pair}, claimRef: {namespace: default, name: pair}}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: pair}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, volumeName: pv-pair, resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: pv-single}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], storageClassName: disk, csi: {driver: disk.csi.example.com, volumeHandle: single}, claimRef: {namespace: default, name: single}}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: single}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, volumeName: pv-single, resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: pv-late}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], storageClassName: disk, csi: {driver: disk.csi.example.com, volumeHandle: late}, claimRef: {namespace: default, name: late}}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: late}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, volumeName: pv-late, resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: pv-urgent}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], storageClassName: disk, csi: {driver: disk.csi.example.com, volumeHandle: urgent}, claimRef: {namespace: default, name: urgent}}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: urgent}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, volumeName: pv-urgent, resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: pair}, spec: {replicas: 2, selector: {matchLabels: {app: pair}}, template: {metadata: {labels: {app: pair}}, spec: {containers: [{name: main, image: 'app:1'}], volumes: [{name: pair, persistentVolumeClaim: {claimName: pair}}]}}}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: single}, spec: {replicas: 0, selector: {matchLabels: {app: single}}, template: {metadata: {labels: {app: single}}, spec: {containers: [{name: main, image: 'app:1'}], volumes: [{name: single, persistentVolumeClaim: {claimName: single}}]}}}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: late}, spec: {replicas: 0, selector: {matchLabels: {app: late}}, template: {metadata: {labels: {app: late}}, spec: {containers: [{name: main, image: 'app:1'}], volumes: [{name: late, persistentVolumeClaim: {claimName: late}}]}}}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: urgent}, spec: {replicas: 0, selector: {matchLabels: {app: urgent}}, template: {metadata: {labels: {app: urgent}}, spec: {containers: [{name: main, image: 'app:1'}], volumes: [{name: urgent, persistentVolumeClaim: {claimName: urgent}}], priorityClassName: high}}}}
  timeline:
    - {at: 5, action: scale, workload: deployment/single, replicas: 1}
    - {at: 10, action: scale, workload: deployment/late, replicas: 1}
    - {at: 10, action: scale, workload: deployment/pair, replicas: 3}
    - {at: 22, action: scale, workload: deployment/late, replicas: 0}
    - {at: 24, action: scale, workload: deployment/urgent, replicas: 1}
    - {at: 46, action: delete, kind: CSINode, name: node-0}
    - {at: 47, action: apply, objects: [{apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: node-0}, spec: {drivers: [{name: disk.csi.example.com, nodeID: node-0, allocatable: {count: 4}}]}}]}
probes:
  - {at: 19, workload: deployment/pair}
  - {at: 19, workload: deployment/single}
  - {at: 19, workload: deployment/late}
  - {at: 19, workload: deployment/urgent}
  - {at: 42, workload: deployment/pair}
  - {at: 42, workload: deployment/single}
  - {at: 42, workload: deployment/late}
  - {at: 42, workload: deployment/urgent}
  - {at: 62, workload: deployment/pair}
  - {at: 62, workload: deployment/single}
  - {at: 62, workload: deployment/late}
  - {at: 62, workload: deployment/urgent}
runs: 2
observed:
  - {at: 19, namespace: default, workload: deployment/pair, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, unlabelled: 0, counts: [3], domains: {node-0: 3}, messages: []}
  - {at: 19, namespace: default, workload: deployment/single, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1], domains: {node-0: 1}, messages: []}
  - {at: 19, namespace: default, workload: deployment/late, key: kubernetes.io/hostname, ready: 0, pending: 1, terminating: 0, unlabelled: 0, counts: [0], domains: {node-0: 0}, messages: ['0/1 nodes are available: 1 node(s) exceed max volume count.']}
  - {at: 19, namespace: default, workload: deployment/urgent, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0], domains: {node-0: 0}, messages: []}
  - {at: 42, namespace: default, workload: deployment/pair, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, unlabelled: 0, counts: [3], domains: {node-0: 3}, messages: []}
  - {at: 42, namespace: default, workload: deployment/single, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1], domains: {node-0: 1}, messages: []}
  - {at: 42, namespace: default, workload: deployment/late, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0], domains: {node-0: 0}, messages: []}
  - {at: 42, namespace: default, workload: deployment/urgent, key: kubernetes.io/hostname, ready: 0, pending: 1, terminating: 0, unlabelled: 0, counts: [0], domains: {node-0: 0}, messages: ['0/1 nodes are available: 1 node(s) exceed max volume count.']}
  - {at: 62, namespace: default, workload: deployment/pair, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, unlabelled: 0, counts: [3], domains: {node-0: 3}, messages: []}
  - {at: 62, namespace: default, workload: deployment/single, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1], domains: {node-0: 1}, messages: []}
  - {at: 62, namespace: default, workload: deployment/late, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0], domains: {node-0: 0}, messages: []}
  - {at: 62, namespace: default, workload: deployment/urgent, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1], domains: {node-0: 1}, messages: []}
