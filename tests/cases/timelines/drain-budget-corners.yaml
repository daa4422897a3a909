about: A budget with no replica count to go by allows nothing, and no budget holds a pod that has not started.
scenario:
  name: drain-budget-corners
  settings: {podStartup: 40s}
  cluster:
    nodeGroups:
      - {name: worker, count: 1}
    objects:
      - apiVersion: v1
        kind: Pod
        metadata: {name: unowned-0, labels: {app: unowned}}
        spec:
          containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 250m, memory: 256Mi}}}]
          nodeName: worker-0
      - apiVersion: v1
        kind: Pod
        metadata: {name: unowned-1, labels: {app: unowned}}
        spec:
          containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 250m, memory: 256Mi}}}]
          nodeName: worker-0
      - apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: {name: unowned}
        spec: {maxUnavailable: 1, selector: {matchLabels: {app: unowned}}}
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: starting}
        spec:
          replicas: 2
          selector: {matchLabels: {app: starting}}
          template:
            metadata: {labels: {app: starting}}
            spec:
              containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 250m, memory: 256Mi}}}]
              topologySpreadConstraints:
                - maxSkew: 1
                  topologyKey: kubernetes.io/hostname
                  whenUnsatisfiable: ScheduleAnyway
                  labelSelector: {matchLabels: {app: starting}}
      - apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: {name: starting}
        spec: {minAvailable: 2, selector: {matchLabels: {app: starting}}}
      - apiVersion: v1
        kind: Pod
        metadata: {name: spare, labels: {app: spare}}
        spec:
          containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 250m, memory: 256Mi}}}]
          nodeName: worker-0
      - apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: {name: spare}
        spec: {minAvailable: 0, selector: {matchLabels: {app: spare}}}
  timeline:
    - {at: 6, action: drain, node: worker-0}
probes:
  - {at: 18, workload: pod/unowned-0}
  - {at: 18, workload: pod/unowned-1}
  - {at: 18, workload: deployment/starting}
  - {at: 18, workload: pod/spare}
runs: 2
observed:
  - {at: 18, namespace: default, workload: pod/unowned-0, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1], domains: {worker-0: 1}, messages: []}
  - {at: 18, namespace: default, workload: pod/unowned-1, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1], domains: {worker-0: 1}, messages: []}
  - {at: 18, namespace: default, workload: deployment/starting, key: kubernetes.io/hostname, ready: 0, pending: 2, terminating: 0, unlabelled: 0, counts: [0], domains: {worker-0: 0}, messages: ['0/1 nodes are available: 1 node(s) were unschedulable.']}
  - {at: 18, namespace: default, workload: pod/spare, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0], domains: {worker-0: 0}, messages: []}
