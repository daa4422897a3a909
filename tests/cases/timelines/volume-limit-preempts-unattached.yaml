about: Where a driver has a limit and attaches nothing, preemption takes the pod whose going frees a place, and not those that share a volume.
scenario:
  name: volume-limit-preempts-unattached
  cluster:
    nodeGroups:
      - {name: node, count: 1}
    objects:
      - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk.csi.example.com}, spec: {attachRequired: false}}
      - {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: node-0}, spec: {drivers: [{name: disk.csi.example.com, nodeID: node-0, allocatable: {count: 2}}]}}
      - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 100}
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: pv-pair}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], storageClassName: disk, csi: {driver: disk.csi.example.com, volumeHandle: pair}, claimRef: {namespace: default, name: pair}}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: pair}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, volumeName: pv-pair, resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: pv-single}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], storageClassName: disk, csi: {driver: disk.csi.example.com, volumeHandle: single}, claimRef: {namespace: default, name: single}}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: single}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, volumeName: pv-single, resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: pv-urgent}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], storageClassName: disk, csi: {driver: disk.csi.example.com, volumeHandle: urgent}, claimRef: {namespace: default, name: urgent}}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: urgent}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, volumeName: pv-urgent, resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: pair}, spec: {replicas: 2, selector: {matchLabels: {app: pair}}, template: {metadata: {labels: {app: pair}}, spec: {containers: [{name: main, image: 'app:1'}], volumes: [{name: pair, persistentVolumeClaim: {claimName: pair}}]}}}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: urgent}, spec: {replicas: 0, selector: {matchLabels: {app: urgent}}, template: {metadata: {labels: {app: urgent}}, spec: {containers: [{name: main, image: 'app:1'}], volumes: [{name: urgent, persistentVolumeClaim: {claimName: urgent}}], priorityClassName: high}}}}
  timeline:
    - {at: 6, action: apply, objects: [{apiVersion: v1, kind: Pod, metadata: {name: single}, spec: {containers: [{name: main, image: 'app:1'}], volumes: [{name: single, persistentVolumeClaim: {claimName: single}}]}}]}
    - {at: 14, action: scale, workload: deployment/urgent, replicas: 1}
probes:
  - {at: 30, workload: deployment/pair}
  - {at: 30, workload: deployment/urgent}
  - {at: 30, workload: pod/single}
runs: 1
observed:
  - {at: 30, namespace: default, workload: deployment/pair, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [2], domains: {node-0: 2}, messages: []}
  - {at: 30, namespace: default, workload: deployment/urgent, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1], domains: {node-0: 1}, messages: []}
  - {at: 30, namespace: default, workload: pod/single, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0], domains: {node-0: 0}, messages: []}
