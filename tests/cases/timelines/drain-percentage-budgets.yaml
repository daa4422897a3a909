about: Percentages in budgets round up, and count a workload's replicas, so a drain evicts two of five under either
  form.
scenario:
  name: drain-percentage-budgets
  cluster:
    nodeGroups:
      - {name: worker, count: 1}
    objects:
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: most}
        spec:
          replicas: 5
          selector: {matchLabels: {app: most}}
          template:
            metadata: {labels: {app: most}}
            spec:
              containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 250m, memory: 256Mi}}}]
              topologySpreadConstraints:
                - maxSkew: 1
                  topologyKey: kubernetes.io/hostname
                  whenUnsatisfiable: ScheduleAnyway
                  labelSelector: {matchLabels: {app: most}}
      - apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: {name: most}
        spec: {maxUnavailable: 25%, selector: {matchLabels: {app: most}}}
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: least}
        spec:
          replicas: 5
          selector: {matchLabels: {app: least}}
          template:
            metadata: {labels: {app: least}}
            spec:
              containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 250m, memory: 256Mi}}}]
              topologySpreadConstraints:
                - maxSkew: 1
                  topologyKey: kubernetes.io/hostname
                  whenUnsatisfiable: ScheduleAnyway
                  labelSelector: {matchLabels: {app: least}}
      - apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: {name: least}
        spec: {minAvailable: 50%, selector: {matchLabels: {app: least}}}
  timeline:
    - {at: 10, action: drain, node: worker-0}
    - {at: 22, action: scale, workload: deployment/least, replicas: 4}
probes:
  - {at: 17, workload: deployment/most}
  - {at: 17, workload: deployment/least}
  - {at: 36, workload: deployment/most}
  - {at: 36, workload: deployment/least}
runs: 2
observed:
  - {at: 17, namespace: default, workload: deployment/most, key: kubernetes.io/hostname, ready: 3, pending: 2, terminating: 0, unlabelled: 0, counts: [3], domains: {worker-0: 3}, messages: ['0/1 nodes are available: 1 node(s) were unschedulable.']}
  - {at: 17, namespace: default, workload: deployment/least, key: kubernetes.io/hostname, ready: 3, pending: 2, terminating: 0, unlabelled: 0, counts: [3], domains: {worker-0: 3}, messages: ['0/1 nodes are available: 1 node(s) were unschedulable.']}
  - {at: 36, namespace: default, workload: deployment/most, key: kubernetes.io/hostname, ready: 3, pending: 2, terminating: 0, unlabelled: 0, counts: [3], domains: {worker-0: 3}, messages: ['0/1 nodes are available: 1 node(s) were unschedulable.']}
  - {at: 36, namespace: default, workload: deployment/least, key: kubernetes.io/hostname, ready: 2, pending: 2, terminating: 0, unlabelled: 0, counts: [2], domains: {worker-0: 2}, messages: ['0/1 nodes are available: 1 node(s) were unschedulable.']}
