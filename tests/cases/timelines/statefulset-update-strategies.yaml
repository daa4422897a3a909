about: Which revision a deleted StatefulSet pod comes back as, under a partition, OnDelete, and a stuck rollout.
scenario:
  name: statefulset-update-strategies
  cluster:
    nodeGroups:
      - {name: old, count: 2, labels: {pool: old}}
      - {name: new, count: 2, labels: {pool: new}}
    objects:
      - apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: parted}
        spec:
          replicas: 3
          podManagementPolicy: Parallel
          updateStrategy: {rollingUpdate: {partition: 2}}
          selector: {matchLabels: {app: parted}}
          template:
            metadata: {labels: {app: parted}}
            spec: {containers: [{name: main, image: 'app:1'}], nodeSelector: {pool: old}}
      - apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: manual}
        spec:
          replicas: 3
          podManagementPolicy: Parallel
          updateStrategy: {type: OnDelete}
          selector: {matchLabels: {app: manual}}
          template:
            metadata: {labels: {app: manual}}
            spec: {containers: [{name: main, image: 'app:1'}], nodeSelector: {pool: old}}
      - apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: typed}
        spec:
          replicas: 3
          podManagementPolicy: Parallel
          updateStrategy: {type: RollingUpdate}
          selector: {matchLabels: {app: typed}}
          template:
            metadata: {labels: {app: typed}}
            spec: {containers: [{name: main, image: 'app:1'}], nodeSelector: {pool: old}}
      - apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: plain}
        spec:
          replicas: 3
          podManagementPolicy: Parallel
          selector: {matchLabels: {app: plain}}
          template:
            metadata: {labels: {app: plain}}
            spec: {containers: [{name: main, image: 'app:1'}], nodeSelector: {pool: old}}
      - apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: shifted}
        spec:
          replicas: 3
          podManagementPolicy: Parallel
          selector: {matchLabels: {app: shifted}}
          template:
            metadata: {labels: {app: shifted}}
            spec: {containers: [{name: main, image: 'app:1'}], nodeSelector: {pool: old}}
  timeline:
    - {at: 10, action: patch, kind: StatefulSet, name: parted, patch: {spec: {template: {spec: {nodeSelector: {pool: new}}}}}}
    - {at: 10, action: patch, kind: StatefulSet, name: manual, patch: {spec: {template: {spec: {nodeSelector: {pool: new}}}}}}
    - {at: 10, action: patch, kind: StatefulSet, name: typed, patch: {spec: {template: {spec: {nodeSelector: {pool: missing}}}}}}
    - {at: 10, action: patch, kind: StatefulSet, name: plain, patch: {spec: {template: {spec: {nodeSelector: {pool: missing}}}}}}
    - {at: 10, action: patch, kind: StatefulSet, name: shifted, patch: {spec: {ordinals: {start: 2}, updateStrategy: {rollingUpdate: {partition: 2}}, template: {spec: {nodeSelector: {pool: new}}}}}}
    - {at: 24, action: delete, kind: Pod, name: parted-0}
    - {at: 24, action: delete, kind: Pod, name: manual-0}
    - {at: 24, action: delete, kind: Pod, name: typed-0}
    - {at: 24, action: delete, kind: Pod, name: plain-0}
    - {at: 38, action: patch, kind: StatefulSet, name: parted, patch: {spec: {updateStrategy: {rollingUpdate: {partition: 0}}}}}
    - {at: 38, action: patch, kind: StatefulSet, name: plain, patch: {spec: {template: {spec: {nodeSelector: {pool: old}}}}}}
    - {at: 38, action: scale, workload: statefulset/typed, replicas: 2}
    - {at: 38, action: scale, workload: statefulset/manual, replicas: 4}
probes:
  - {at: 19, workload: statefulset/parted, key: pool, omit: [messages]}
  - {at: 19, workload: statefulset/manual, key: pool, omit: [messages]}
  - {at: 19, workload: statefulset/typed, key: pool, omit: [messages]}
  - {at: 19, workload: statefulset/plain, key: pool, omit: [messages]}
  - {at: 19, workload: statefulset/shifted, key: pool, omit: [messages]}
  - {at: 33, workload: statefulset/parted, key: pool, omit: [messages]}
  - {at: 33, workload: statefulset/manual, key: pool, omit: [messages]}
  - {at: 33, workload: statefulset/typed, key: pool, omit: [messages]}
  - {at: 33, workload: statefulset/plain, key: pool, omit: [messages]}
  - {at: 33, workload: statefulset/shifted, key: pool, omit: [messages]}
  - {at: 54, workload: statefulset/parted, key: pool, omit: [messages]}
  - {at: 54, workload: statefulset/manual, key: pool, omit: [messages]}
  - {at: 54, workload: statefulset/typed, key: pool, omit: [messages]}
  - {at: 54, workload: statefulset/plain, key: pool, omit: [messages]}
  - {at: 54, workload: statefulset/shifted, key: pool, omit: [messages]}
runs: 2
observed:
  - {at: 19, namespace: default, workload: statefulset/parted, key: pool, ready: 3, pending: 0, terminating: 0, unlabelled: 0, counts: [2, 1], domains: {new: 1, old: 2}}
  - {at: 19, namespace: default, workload: statefulset/manual, key: pool, ready: 3, pending: 0, terminating: 0, unlabelled: 0, counts: [3, 0], domains: {new: 0, old: 3}}
  - {at: 19, namespace: default, workload: statefulset/typed, key: pool, ready: 2, pending: 1, terminating: 0, unlabelled: 0, counts: [2, 0], domains: {new: 0, old: 2}}
  - {at: 19, namespace: default, workload: statefulset/plain, key: pool, ready: 2, pending: 1, terminating: 0, unlabelled: 0, counts: [2, 0], domains: {new: 0, old: 2}}
  - {at: 19, namespace: default, workload: statefulset/shifted, key: pool, ready: 3, pending: 0, terminating: 0, unlabelled: 0, counts: [2, 1], domains: {new: 1, old: 2}}
  - {at: 33, namespace: default, workload: statefulset/parted, key: pool, ready: 3, pending: 0, terminating: 0, unlabelled: 0, counts: [2, 1], domains: {new: 1, old: 2}}
  - {at: 33, namespace: default, workload: statefulset/manual, key: pool, ready: 3, pending: 0, terminating: 0, unlabelled: 0, counts: [2, 1], domains: {new: 1, old: 2}}
  - {at: 33, namespace: default, workload: statefulset/typed, key: pool, ready: 2, pending: 1, terminating: 0, unlabelled: 0, counts: [2, 0], domains: {new: 0, old: 2}}
  - {at: 33, namespace: default, workload: statefulset/plain, key: pool, ready: 1, pending: 2, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {new: 0, old: 1}}
  - {at: 33, namespace: default, workload: statefulset/shifted, key: pool, ready: 3, pending: 0, terminating: 0, unlabelled: 0, counts: [2, 1], domains: {new: 1, old: 2}}
  - {at: 54, namespace: default, workload: statefulset/parted, key: pool, ready: 3, pending: 0, terminating: 0, unlabelled: 0, counts: [3, 0], domains: {new: 3, old: 0}}
  - {at: 54, namespace: default, workload: statefulset/manual, key: pool, ready: 4, pending: 0, terminating: 0, unlabelled: 0, counts: [2, 2], domains: {new: 2, old: 2}}
  - {at: 54, namespace: default, workload: statefulset/typed, key: pool, ready: 1, pending: 1, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {new: 0, old: 1}}
  - {at: 54, namespace: default, workload: statefulset/plain, key: pool, ready: 3, pending: 0, terminating: 0, unlabelled: 0, counts: [3, 0], domains: {new: 0, old: 3}}
  - {at: 54, namespace: default, workload: statefulset/shifted, key: pool, ready: 3, pending: 0, terminating: 0, unlabelled: 0, counts: [2, 1], domains: {new: 1, old: 2}}
