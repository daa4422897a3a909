about: A drain that times out on one node goes on to the next, with a fresh timeout.
scenario:
  name: drain-timeout-is-per-node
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
        metadata: {name: late, labels: {app: late}}
        spec:
          containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 250m, memory: 256Mi}}}]
          nodeName: old-1
      - apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: {name: late}
        spec: {minAvailable: 1, selector: {matchLabels: {app: late}}}
      - apiVersion: v1
        kind: Pod
        metadata: {name: free, labels: {app: free}}
        spec:
          containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 250m, memory: 256Mi}}}]
          nodeName: old-1
  timeline:
    - {at: 4, action: drain, selector: pool=old, timeout: 14s}
    - {at: 25, action: delete, kind: PodDisruptionBudget, name: late}
    - {at: 25, action: delete, kind: PodDisruptionBudget, name: held}
probes:
  - {at: 13, workload: pod/held}
  - {at: 13, workload: pod/late}
  - {at: 13, workload: pod/free}
  - {at: 24, workload: pod/held}
  - {at: 24, workload: pod/late}
  - {at: 24, workload: pod/free}
  - {at: 38, workload: pod/held}
  - {at: 38, workload: pod/late}
  - {at: 38, workload: pod/free}
runs: 2
observed:
  - {at: 13, namespace: default, workload: pod/held, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {old-0: 1, old-1: 0}, messages: []}
  - {at: 13, namespace: default, workload: pod/late, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {old-0: 0, old-1: 1}, messages: []}
  - {at: 13, namespace: default, workload: pod/free, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {old-0: 0, old-1: 1}, messages: []}
  - {at: 24, namespace: default, workload: pod/held, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {old-0: 1, old-1: 0}, messages: []}
  - {at: 24, namespace: default, workload: pod/late, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {old-0: 0, old-1: 1}, messages: []}
  - {at: 24, namespace: default, workload: pod/free, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0, 0], domains: {old-0: 0, old-1: 0}, messages: []}
  - {at: 38, namespace: default, workload: pod/held, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {old-0: 1, old-1: 0}, messages: []}
  - {at: 38, namespace: default, workload: pod/late, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0, 0], domains: {old-0: 0, old-1: 0}, messages: []}
  - {at: 38, namespace: default, workload: pod/free, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0, 0], domains: {old-0: 0, old-1: 0}, messages: []}
