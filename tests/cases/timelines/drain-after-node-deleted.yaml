about: A drain that waits on a node that is then deleted goes on to the next once the garbage collector has been.
scenario:
  name: drain-after-node-deleted
  cluster:
    nodeGroups:
      - {name: old, count: 2, labels: {pool: old}}
    objects:
      - apiVersion: v1
        kind: Pod
        metadata: {name: held, labels: {app: held}}
        spec:
          containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 250m, memory: 256Mi}}}]
          nodeName: old-0
      - apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: {name: held}
        spec: {minAvailable: 1, selector: {matchLabels: {app: held}}}
      - apiVersion: v1
        kind: Pod
        metadata: {name: next, labels: {app: next}}
        spec:
          containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 250m, memory: 256Mi}}}]
          nodeName: old-1
  timeline:
    - {at: 3, action: drain, selector: pool=old}
    - {at: 8, action: delete, kind: Node, name: old-0}
probes:
  - {at: 32, workload: pod/held}
  - {at: 32, workload: pod/next}
  - {at: 100, workload: pod/held}
  - {at: 100, workload: pod/next}
runs: 2
observed:
  - {at: 32, namespace: default, workload: pod/held, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 1, counts: [0], domains: {old-1: 0}, messages: []}
  - {at: 32, namespace: default, workload: pod/next, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1], domains: {old-1: 1}, messages: []}
  - {at: 100, namespace: default, workload: pod/held, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0], domains: {old-1: 0}, messages: []}
  - {at: 100, namespace: default, workload: pod/next, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0], domains: {old-1: 0}, messages: []}
