about: How minReadySeconds paces StatefulSets, and how an ordered one scales down past a pod that cannot start.
scenario:
  name: statefulset-min-ready-and-scale-down
  cluster:
    nodeGroups:
      - {name: old, count: 2, labels: {pool: old}}
      - {name: new, count: 2, labels: {pool: new}}
    objects:
      - apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: parallel}
        spec:
          replicas: 3
          podManagementPolicy: Parallel
          minReadySeconds: 12
          selector: {matchLabels: {app: parallel}}
          template:
            metadata: {labels: {app: parallel}}
            spec: {containers: [{name: main, image: 'app:1'}], nodeSelector: {pool: old}}
      - apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: ordered}
        spec:
          replicas: 2
          minReadySeconds: 12
          selector: {matchLabels: {app: ordered}}
          template:
            metadata: {labels: {app: ordered}}
            spec: {containers: [{name: main, image: 'app:1'}], nodeSelector: {pool: old}}
      - apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: stuck}
        spec:
          replicas: 3
          selector: {matchLabels: {app: stuck}}
          template:
            metadata: {labels: {app: stuck}}
            spec: {containers: [{name: main, image: 'app:1'}], nodeSelector: {pool: old}}
      - apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: blocked}
        spec:
          replicas: 3
          selector: {matchLabels: {app: blocked}}
          template:
            metadata: {labels: {app: blocked}}
            spec: {containers: [{name: main, image: 'app:1'}], nodeSelector: {pool: old}}
  timeline:
    - {at: 14, action: patch, kind: StatefulSet, name: stuck, patch: {spec: {template: {spec: {nodeSelector: {pool: missing}}}}}}
    - {at: 14, action: patch, kind: StatefulSet, name: blocked, patch: {spec: {template: {spec: {nodeSelector: {pool: missing}}}}}}
    - {at: 20, action: patch, kind: StatefulSet, name: parallel, patch: {spec: {template: {spec: {nodeSelector: {pool: new}}}}}}
    - {at: 24, action: delete, kind: Pod, name: blocked-0}
    - {at: 26, action: scale, workload: statefulset/stuck, replicas: 1}
    - {at: 34, action: patch, kind: StatefulSet, name: ordered, patch: {spec: {template: {spec: {nodeSelector: {pool: new}}}}}}
    - {at: 34, action: scale, workload: statefulset/blocked, replicas: 1}
probes:
  - {at: 8, workload: statefulset/ordered, key: pool, omit: [messages]}
  - {at: 21, workload: statefulset/stuck, key: pool, omit: [messages]}
  - {at: 23, workload: statefulset/ordered, key: pool, omit: [messages]}
  - {at: 29, workload: statefulset/parallel, key: pool, omit: [messages]}
  - {at: 30, workload: statefulset/blocked, key: pool, omit: [messages]}
  - {at: 38, workload: statefulset/stuck, key: pool, omit: [messages]}
  - {at: 44, workload: statefulset/parallel, key: pool, omit: [messages]}
  - {at: 44, workload: statefulset/ordered, key: pool, omit: [messages]}
  - {at: 44, workload: statefulset/blocked, key: pool, omit: [messages]}
  - {at: 60, workload: statefulset/parallel, key: pool, omit: [messages]}
  - {at: 60, workload: statefulset/ordered, key: pool, omit: [messages]}
runs: 2
observed:
  - {at: 8, namespace: default, workload: statefulset/ordered, key: pool, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {new: 0, old: 1}}
  - {at: 21, namespace: default, workload: statefulset/stuck, key: pool, ready: 2, pending: 1, terminating: 0, unlabelled: 0, counts: [2, 0], domains: {new: 0, old: 2}}
  - {at: 23, namespace: default, workload: statefulset/ordered, key: pool, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {new: 0, old: 1}}
  - {at: 29, namespace: default, workload: statefulset/parallel, key: pool, ready: 3, pending: 0, terminating: 0, unlabelled: 0, counts: [2, 1], domains: {new: 1, old: 2}}
  - {at: 30, namespace: default, workload: statefulset/blocked, key: pool, ready: 1, pending: 2, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {new: 0, old: 1}}
  - {at: 38, namespace: default, workload: statefulset/stuck, key: pool, ready: 0, pending: 1, terminating: 0, unlabelled: 0, counts: [0, 0], domains: {new: 0, old: 0}}
  - {at: 44, namespace: default, workload: statefulset/parallel, key: pool, ready: 3, pending: 0, terminating: 0, unlabelled: 0, counts: [2, 1], domains: {new: 2, old: 1}}
  - {at: 44, namespace: default, workload: statefulset/ordered, key: pool, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [2, 0], domains: {new: 0, old: 2}}
  - {at: 44, namespace: default, workload: statefulset/blocked, key: pool, ready: 1, pending: 2, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {new: 0, old: 1}}
  - {at: 60, namespace: default, workload: statefulset/parallel, key: pool, ready: 3, pending: 0, terminating: 0, unlabelled: 0, counts: [2, 1], domains: {new: 2, old: 1}}
  - {at: 60, namespace: default, workload: statefulset/ordered, key: pool, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 1], domains: {new: 1, old: 1}}
