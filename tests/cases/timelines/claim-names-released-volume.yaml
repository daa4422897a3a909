about: A claim that names a Released volume is not bound to it, until the claimRef is cleared.
scenario:
  name: claim-names-released-volume
  cluster:
    nodeGroups:
      - {name: node, count: 1}
    objects:
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: pv-data}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], storageClassName: disk, csi: {driver: disk.csi.example.com, volumeHandle: data}, claimRef: {namespace: default, name: data, uid: earlier}}}
  timeline:
    - {at: 3, action: apply, objects: [{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, volumeName: pv-data, resources: {requests: {storage: 1Gi}}}}, {apiVersion: apps/v1, kind: Deployment, metadata: {name: data}, spec: {replicas: 1, selector: {matchLabels: {app: data}}, template: {metadata: {labels: {app: data}}, spec: {containers: [{name: main, image: 'app:1'}], volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}}}}]}
    - {at: 26, action: patch, kind: PersistentVolume, name: pv-data, type: merge, patch: {spec: {claimRef: null}}}
probes:
  - {at: 22, workload: deployment/data}
  - {at: 52, workload: deployment/data}
runs: 1
observed:
  - {at: 22, namespace: default, workload: deployment/data, key: kubernetes.io/hostname, ready: 0, pending: 1, terminating: 0, unlabelled: 0, counts: [0], domains: {node-0: 0}, messages: ['0/1 nodes are available: pod has unbound immediate PersistentVolumeClaims. not found']}
  - {at: 52, namespace: default, workload: deployment/data, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1], domains: {node-0: 1}, messages: []}
