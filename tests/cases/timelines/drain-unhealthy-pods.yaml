about: An unready pod may be evicted while its budget is met or under AlwaysAllow. It stays Terminating on a dead
  node, so the drain never reaches the next node.
scenario:
  name: drain-unhealthy-pods
  settings: {nodeMonitorGracePeriod: 20s}
  cluster:
    nodeGroups:
      - {name: worker, count: 2, labels: {pool: old}}
      - {name: spare, count: 1}
    objects:
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: met}
        spec:
          replicas: 3
          selector: {matchLabels: {app: met}}
          template:
            metadata: {labels: {app: met}}
            spec:
              containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 250m, memory: 256Mi}}}]
              topologySpreadConstraints:
                - maxSkew: 1
                  topologyKey: kubernetes.io/hostname
                  whenUnsatisfiable: ScheduleAnyway
                  labelSelector: {matchLabels: {app: met}}
      - apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: {name: met}
        spec: {minAvailable: 2, selector: {matchLabels: {app: met}}}
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: short}
        spec:
          replicas: 3
          selector: {matchLabels: {app: short}}
          template:
            metadata: {labels: {app: short}}
            spec:
              containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 250m, memory: 256Mi}}}]
              topologySpreadConstraints:
                - maxSkew: 1
                  topologyKey: kubernetes.io/hostname
                  whenUnsatisfiable: ScheduleAnyway
                  labelSelector: {matchLabels: {app: short}}
      - apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: {name: short}
        spec: {minAvailable: 3, selector: {matchLabels: {app: short}}}
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: always}
        spec:
          replicas: 3
          selector: {matchLabels: {app: always}}
          template:
            metadata: {labels: {app: always}}
            spec:
              containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 250m, memory: 256Mi}}}]
              topologySpreadConstraints:
                - maxSkew: 1
                  topologyKey: kubernetes.io/hostname
                  whenUnsatisfiable: ScheduleAnyway
                  labelSelector: {matchLabels: {app: always}}
      - apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: {name: always}
        spec: {minAvailable: 3, unhealthyPodEvictionPolicy: AlwaysAllow, selector: {matchLabels: {app: always}}}
      - apiVersion: v1
        kind: Pod
        metadata: {name: next, labels: {app: next}}
        spec:
          containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 250m, memory: 256Mi}}}]
          nodeName: worker-1
  timeline:
    - {at: 8, action: fail, node: worker-0}
    - {at: 50, action: drain, selector: pool=old}
probes:
  - {at: 46, workload: deployment/met}
  - {at: 46, workload: deployment/short}
  - {at: 46, workload: deployment/always}
  - {at: 46, workload: pod/next}
  - {at: 66, workload: deployment/met}
  - {at: 66, workload: deployment/short}
  - {at: 66, workload: deployment/always}
  - {at: 66, workload: pod/next}
runs: 2
observed:
  - {at: 46, namespace: default, workload: deployment/met, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 1, 1], domains: {spare-0: 1, worker-0: 1, worker-1: 1}, messages: []}
  - {at: 46, namespace: default, workload: deployment/short, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 1, 1], domains: {spare-0: 1, worker-0: 1, worker-1: 1}, messages: []}
  - {at: 46, namespace: default, workload: deployment/always, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 1, 1], domains: {spare-0: 1, worker-0: 1, worker-1: 1}, messages: []}
  - {at: 46, namespace: default, workload: pod/next, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0, 0], domains: {spare-0: 0, worker-0: 0, worker-1: 1}, messages: []}
  - {at: 66, namespace: default, workload: deployment/met, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 1, unlabelled: 0, counts: [2, 1, 0], domains: {spare-0: 2, worker-0: 0, worker-1: 1}, messages: []}
  - {at: 66, namespace: default, workload: deployment/short, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 1, 1], domains: {spare-0: 1, worker-0: 1, worker-1: 1}, messages: []}
  - {at: 66, namespace: default, workload: deployment/always, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 1, unlabelled: 0, counts: [2, 1, 0], domains: {spare-0: 2, worker-0: 0, worker-1: 1}, messages: []}
  - {at: 66, namespace: default, workload: pod/next, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0, 0], domains: {spare-0: 0, worker-0: 0, worker-1: 1}, messages: []}
