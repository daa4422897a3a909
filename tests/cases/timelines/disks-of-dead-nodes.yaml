about: Five nodes die with a disk each. A Terminating pod holds it for ever; a forced delete or a deleted Node frees it six minutes later; recovery and the out-of-service taint free it at once.
scenario:
  name: disks-of-dead-nodes
  cluster:
    nodeGroups:
      - {name: node, count: 12}
    objects:
      - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk.csi.example.com}, spec: {attachRequired: true}}
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: pv-held}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], storageClassName: disk, csi: {driver: disk.csi.example.com, volumeHandle: held}, claimRef: {namespace: default, name: held}}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: held}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, volumeName: pv-held, resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: pv-forced}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], storageClassName: disk, csi: {driver: disk.csi.example.com, volumeHandle: forced}, claimRef: {namespace: default, name: forced}}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: forced}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, volumeName: pv-forced, resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: pv-gone}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], storageClassName: disk, csi: {driver: disk.csi.example.com, volumeHandle: gone}, claimRef: {namespace: default, name: gone}}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: gone}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, volumeName: pv-gone, resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: pv-back}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], storageClassName: disk, csi: {driver: disk.csi.example.com, volumeHandle: back}, claimRef: {namespace: default, name: back}}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: back}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, volumeName: pv-back, resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: v1, kind: PersistentVolume, metadata: {name: pv-off}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], storageClassName: disk, csi: {driver: disk.csi.example.com, volumeHandle: 'off'}, claimRef: {namespace: default, name: 'off'}}}
      - {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: 'off'}, spec: {accessModes: [ReadWriteOnce], storageClassName: disk, volumeName: pv-off, resources: {requests: {storage: 1Gi}}}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: held}, spec: {replicas: 1, selector: {matchLabels: {app: held}}, template: {metadata: {labels: {app: held}}, spec: {containers: [{name: main, image: 'app:1'}], volumes: [{name: held, persistentVolumeClaim: {claimName: held}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-0]}]}}]}}, tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 1}]}}}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: forced}, spec: {replicas: 1, selector: {matchLabels: {app: forced}}, template: {metadata: {labels: {app: forced}}, spec: {containers: [{name: main, image: 'app:1'}], volumes: [{name: forced, persistentVolumeClaim: {claimName: forced}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-1]}]}}]}}, tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 1}]}}}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: gone}, spec: {replicas: 1, selector: {matchLabels: {app: gone}}, template: {metadata: {labels: {app: gone}}, spec: {containers: [{name: main, image: 'app:1'}], volumes: [{name: gone, persistentVolumeClaim: {claimName: gone}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2]}]}}]}}, tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 1}]}}}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: back}, spec: {replicas: 1, selector: {matchLabels: {app: back}}, template: {metadata: {labels: {app: back}}, spec: {containers: [{name: main, image: 'app:1'}], volumes: [{name: back, persistentVolumeClaim: {claimName: back}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-3]}]}}]}}, tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 1}]}}}}
      - {apiVersion: apps/v1, kind: Deployment, metadata: {name: 'off'}, spec: {replicas: 1, selector: {matchLabels: {app: 'off'}}, template: {metadata: {labels: {app: 'off'}}, spec: {containers: [{name: main, image: 'app:1'}], volumes: [{name: 'off', persistentVolumeClaim: {claimName: 'off'}}], affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 100, preference: {matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-4]}]}}]}}, tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 1}]}}}}
  timeline:
    - {at: 12, action: fail, node: node-0}
    - {at: 12, action: fail, node: node-1}
    - {at: 12, action: fail, node: node-2}
    - {at: 12, action: fail, node: node-3}
    - {at: 12, action: fail, node: node-4}
    - {at: 13, action: cordon, node: node-1}
    - {at: 13, action: cordon, node: node-0}
    - {at: 13, action: cordon, node: node-3}
    - {at: 13, action: cordon, node: node-4}
    - {at: 14, action: delete, kind: Node, name: node-2}
    - {at: 30, action: delete, kind: Pod, selector: app=forced, force: true}
    - {at: 140, action: recover, node: node-3}
    - {at: 140, action: taint, node: node-4, add: ['node.kubernetes.io/out-of-service=nodeshutdown:NoExecute']}
probes:
  - {at: 9, workload: deployment/held, omit: [messages]}
  - {at: 9, workload: deployment/forced, omit: [messages]}
  - {at: 9, workload: deployment/gone, omit: [messages]}
  - {at: 9, workload: deployment/back, omit: [messages]}
  - {at: 9, workload: deployment/off, omit: [messages]}
  - {at: 135, workload: deployment/held, omit: [domains, counts]}
  - {at: 135, workload: deployment/forced, omit: [domains, counts]}
  - {at: 135, workload: deployment/gone, omit: [domains, counts]}
  - {at: 135, workload: deployment/back, omit: [domains, counts]}
  - {at: 135, workload: deployment/off, omit: [domains, counts]}
  - {at: 180, workload: deployment/held, omit: [domains, counts]}
  - {at: 180, workload: deployment/forced, omit: [domains, counts]}
  - {at: 180, workload: deployment/gone, omit: [domains, counts]}
  - {at: 180, workload: deployment/back, omit: [domains, counts]}
  - {at: 180, workload: deployment/off, omit: [domains, counts]}
  - {at: 380, workload: deployment/held, omit: [domains, counts]}
  - {at: 380, workload: deployment/forced, omit: [domains, counts]}
  - {at: 380, workload: deployment/gone, omit: [domains, counts]}
  - {at: 380, workload: deployment/back, omit: [domains, counts]}
  - {at: 380, workload: deployment/off, omit: [domains, counts]}
  - {at: 405, workload: deployment/held, omit: [domains, counts]}
  - {at: 405, workload: deployment/forced, omit: [domains, counts]}
  - {at: 405, workload: deployment/gone, omit: [domains, counts]}
  - {at: 405, workload: deployment/back, omit: [domains, counts]}
  - {at: 405, workload: deployment/off, omit: [domains, counts]}
  - {at: 465, workload: deployment/held, omit: [domains, counts]}
  - {at: 465, workload: deployment/forced, omit: [domains, counts]}
  - {at: 465, workload: deployment/gone, omit: [domains, counts]}
  - {at: 465, workload: deployment/back, omit: [domains, counts]}
  - {at: 465, workload: deployment/off, omit: [domains, counts]}
runs: 1
observed:
  - {at: 9, namespace: default, workload: deployment/held, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], domains: {node-0: 1, node-1: 0, node-10: 0, node-11: 0, node-2: 0, node-3: 0, node-4: 0, node-5: 0, node-6: 0, node-7: 0, node-8: 0, node-9: 0}}
  - {at: 9, namespace: default, workload: deployment/forced, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], domains: {node-0: 0, node-1: 1, node-10: 0, node-11: 0, node-2: 0, node-3: 0, node-4: 0, node-5: 0, node-6: 0, node-7: 0, node-8: 0, node-9: 0}}
  - {at: 9, namespace: default, workload: deployment/gone, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], domains: {node-0: 0, node-1: 0, node-10: 0, node-11: 0, node-2: 1, node-3: 0, node-4: 0, node-5: 0, node-6: 0, node-7: 0, node-8: 0, node-9: 0}}
  - {at: 9, namespace: default, workload: deployment/back, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], domains: {node-0: 0, node-1: 0, node-10: 0, node-11: 0, node-2: 0, node-3: 1, node-4: 0, node-5: 0, node-6: 0, node-7: 0, node-8: 0, node-9: 0}}
  - {at: 9, namespace: default, workload: deployment/off, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], domains: {node-0: 0, node-1: 0, node-10: 0, node-11: 0, node-2: 0, node-3: 0, node-4: 1, node-5: 0, node-6: 0, node-7: 0, node-8: 0, node-9: 0}}
  - {at: 135, namespace: default, workload: deployment/held, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 1, unlabelled: 0, messages: []}
  - {at: 135, namespace: default, workload: deployment/forced, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 135, namespace: default, workload: deployment/gone, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 135, namespace: default, workload: deployment/back, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 1, unlabelled: 0, messages: []}
  - {at: 135, namespace: default, workload: deployment/off, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 1, unlabelled: 0, messages: []}
  - {at: 180, namespace: default, workload: deployment/held, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 1, unlabelled: 0, messages: []}
  - {at: 180, namespace: default, workload: deployment/forced, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 180, namespace: default, workload: deployment/gone, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 180, namespace: default, workload: deployment/back, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 180, namespace: default, workload: deployment/off, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 380, namespace: default, workload: deployment/held, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 1, unlabelled: 0, messages: []}
  - {at: 380, namespace: default, workload: deployment/forced, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 380, namespace: default, workload: deployment/gone, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 380, namespace: default, workload: deployment/back, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 380, namespace: default, workload: deployment/off, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 405, namespace: default, workload: deployment/held, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 1, unlabelled: 0, messages: []}
  - {at: 405, namespace: default, workload: deployment/forced, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 405, namespace: default, workload: deployment/gone, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 405, namespace: default, workload: deployment/back, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 405, namespace: default, workload: deployment/off, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 465, namespace: default, workload: deployment/held, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 1, unlabelled: 0, messages: []}
  - {at: 465, namespace: default, workload: deployment/forced, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 465, namespace: default, workload: deployment/gone, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 465, namespace: default, workload: deployment/back, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, messages: []}
  - {at: 465, namespace: default, workload: deployment/off, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, messages: []}
