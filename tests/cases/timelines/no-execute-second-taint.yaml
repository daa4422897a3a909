about: A running countdown is not moved by a second taint, nor by removing the first; only the first matching
  toleration counts.
scenario:
  name: no-execute-second-taint
  cluster:
    nodeGroups:
      - {name: worker, count: 2}
    objects:
      - apiVersion: v1
        kind: Pod
        metadata: {name: shorter, labels: {app: shorter}}
        spec:
          containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 250m, memory: 256Mi}}}]
          nodeName: worker-0
          tolerations:
            - {key: first, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
            - {key: second, operator: Exists, effect: NoExecute, tolerationSeconds: 3}
      - apiVersion: v1
        kind: Pod
        metadata: {name: longer, labels: {app: longer}}
        spec:
          containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 250m, memory: 256Mi}}}]
          nodeName: worker-0
          tolerations:
            - {key: first, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
            - {key: second, operator: Exists, effect: NoExecute, tolerationSeconds: 300}
      - apiVersion: v1
        kind: Pod
        metadata: {name: spared, labels: {app: spared}}
        spec:
          containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 250m, memory: 256Mi}}}]
          nodeName: worker-0
          tolerations:
            - {key: first, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
            - {key: second, operator: Exists, effect: NoExecute}
      - apiVersion: v1
        kind: Pod
        metadata: {name: wildcard-first, labels: {app: wildcard-first}}
        spec:
          containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 250m, memory: 256Mi}}}]
          nodeName: worker-0
          tolerations:
            - {operator: Exists, effect: NoExecute}
            - {key: first, operator: Exists, effect: NoExecute, tolerationSeconds: 3}
      - apiVersion: v1
        kind: Pod
        metadata: {name: wildcard-last, labels: {app: wildcard-last}}
        spec:
          containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 250m, memory: 256Mi}}}]
          nodeName: worker-0
          tolerations:
            - {key: first, operator: Exists, effect: NoExecute, tolerationSeconds: 3}
            - {operator: Exists, effect: NoExecute}
  timeline:
    - {at: 3, action: taint, node: worker-0, add: ['first=yes:NoExecute']}
    - {at: 12, action: taint, node: worker-0, add: ['second=yes:NoExecute']}
    - {at: 20, action: taint, node: worker-0, remove: [first]}
probes:
  - {at: 26, workload: pod/shorter}
  - {at: 26, workload: pod/longer}
  - {at: 26, workload: pod/spared}
  - {at: 26, workload: pod/wildcard-first}
  - {at: 26, workload: pod/wildcard-last}
  - {at: 40, workload: pod/shorter}
  - {at: 40, workload: pod/longer}
  - {at: 40, workload: pod/spared}
  - {at: 40, workload: pod/wildcard-first}
  - {at: 40, workload: pod/wildcard-last}
runs: 2
observed:
  - {at: 26, namespace: default, workload: pod/shorter, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {worker-0: 1, worker-1: 0}, messages: []}
  - {at: 26, namespace: default, workload: pod/longer, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {worker-0: 1, worker-1: 0}, messages: []}
  - {at: 26, namespace: default, workload: pod/spared, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {worker-0: 1, worker-1: 0}, messages: []}
  - {at: 26, namespace: default, workload: pod/wildcard-first, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {worker-0: 1, worker-1: 0}, messages: []}
  - {at: 26, namespace: default, workload: pod/wildcard-last, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0, 0], domains: {worker-0: 0, worker-1: 0}, messages: []}
  - {at: 40, namespace: default, workload: pod/shorter, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0, 0], domains: {worker-0: 0, worker-1: 0}, messages: []}
  - {at: 40, namespace: default, workload: pod/longer, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0, 0], domains: {worker-0: 0, worker-1: 0}, messages: []}
  - {at: 40, namespace: default, workload: pod/spared, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {worker-0: 1, worker-1: 0}, messages: []}
  - {at: 40, namespace: default, workload: pod/wildcard-first, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {worker-0: 1, worker-1: 0}, messages: []}
  - {at: 40, namespace: default, workload: pod/wildcard-last, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0, 0], domains: {worker-0: 0, worker-1: 0}, messages: []}
