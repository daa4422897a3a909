about: Deleting a tainted node does not stop its pods' countdowns; they stay Terminating until the garbage collector
  comes.
scenario:
  name: node-deleted-during-countdown
  cluster:
    nodeGroups:
      - {name: worker, count: 2}
    objects:
      - apiVersion: v1
        kind: Pod
        metadata: {name: brief, labels: {app: brief}}
        spec:
          containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 250m, memory: 256Mi}}}]
          nodeName: worker-0
          tolerations:
            - {key: maintenance, operator: Exists, effect: NoExecute, tolerationSeconds: 15}
      - apiVersion: v1
        kind: Pod
        metadata: {name: forever, labels: {app: forever}}
        spec:
          containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 250m, memory: 256Mi}}}]
          nodeName: worker-0
          tolerations:
            - {key: maintenance, operator: Exists, effect: NoExecute}
  timeline:
    - {at: 3, action: taint, node: worker-0, add: ['maintenance=yes:NoExecute']}
    - {at: 8, action: delete, kind: Node, name: worker-0}
probes:
  - {at: 13, workload: pod/brief}
  - {at: 13, workload: pod/forever}
  - {at: 30, workload: pod/brief}
  - {at: 30, workload: pod/forever}
  - {at: 95, workload: pod/brief}
  - {at: 95, workload: pod/forever}
runs: 2
observed:
  - {at: 13, namespace: default, workload: pod/brief, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 1, counts: [0], domains: {worker-1: 0}, messages: []}
  - {at: 13, namespace: default, workload: pod/forever, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 1, counts: [0], domains: {worker-1: 0}, messages: []}
  - {at: 30, namespace: default, workload: pod/brief, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 1, unlabelled: 0, counts: [0], domains: {worker-1: 0}, messages: []}
  - {at: 30, namespace: default, workload: pod/forever, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 1, counts: [0], domains: {worker-1: 0}, messages: []}
  - {at: 95, namespace: default, workload: pod/brief, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0], domains: {worker-1: 0}, messages: []}
  - {at: 95, namespace: default, workload: pod/forever, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0], domains: {worker-1: 0}, messages: []}
