about: A retained volume takes no new claim, not even one of its old claim's name, until the uid is taken out of its claimRef.
scenario:
  name: released-volume-needs-its-reference-cleared
  cluster:
    nodeGroups:
      - {name: node, count: 1}
    objects:
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: pv-data}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], storageClassName: disk, csi: {driver: disk.csi.example.com, volumeHandle: data}}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: data}, spec: {replicas: 1, selector: {matchLabels: {app: data}}, template: {metadata: {labels: {app: data}}, spec: {containers: [{name: main, image: 'app:1'}], volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}}}
  timeline:
    - {at: 26, action: scale, workload: deployment/data, replicas: 0}
    - {at: 27, action: delete, kind: PersistentVolumeClaim, name: data}
    - {at: 34, action: apply, objects: [{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, resources: {requests: {storage: 1Gi}}}}]}
    - {at: 35, action: scale, workload: deployment/data, replicas: 1}
    - {at: 62, action: patch, kind: PersistentVolume, name: pv-data, type: merge, patch: {spec: {claimRef: {uid: null}}}}
probes:
  - {at: 24, workload: deployment/data}
  - {at: 58, workload: deployment/data}
  - {at: 90, workload: deployment/data}
runs: 1
observed:
  - {at: 24, namespace: default, workload: deployment/data, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1], domains: {node-0: 1}, messages: []}
  - {at: 58, namespace: default, workload: deployment/data, key: kubernetes.io/hostname, ready: 0, pending: 1, terminating: 0, unlabelled: 0, counts: [0], domains: {node-0: 0}, messages: ['0/1 nodes are available: pod has unbound immediate PersistentVolumeClaims. not found']}
  - {at: 90, namespace: default, workload: deployment/data, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1], domains: {node-0: 1}, messages: []}
