about: DaemonSet rollouts with a surge, a share unavailable, pods that fit nowhere, and a narrower node selector.
scenario:
  name: daemonset-surge-and-stuck-rollouts
  settings: {podStartup: 12s}
  cluster:
    nodeGroups:
      - {name: old, count: 2, labels: {pool: old}}
      - {name: new, count: 2, labels: {pool: new}}
    objects:
      - apiVersion: apps/v1
        kind: DaemonSet
        metadata: {name: surge}
        spec:
          updateStrategy: {rollingUpdate: {maxSurge: 2, maxUnavailable: 0}}
          selector: {matchLabels: {app: surge}}
          template:
            metadata: {labels: {app: surge}}
            spec: {containers: [{name: main, image: 'app:1'}]}
      - apiVersion: apps/v1
        kind: DaemonSet
        metadata: {name: share}
        spec:
          updateStrategy: {rollingUpdate: {maxUnavailable: 60%}}
          selector: {matchLabels: {app: share}}
          template:
            metadata: {labels: {app: share}}
            spec: {containers: [{name: main, image: 'app:1'}]}
      - apiVersion: apps/v1
        kind: DaemonSet
        metadata: {name: stuck}
        spec:
          updateStrategy: {rollingUpdate: {maxUnavailable: 2}}
          selector: {matchLabels: {app: stuck}}
          template:
            metadata: {labels: {app: stuck}}
            spec: {containers: [{name: main, image: 'app:1'}]}
      - apiVersion: apps/v1
        kind: DaemonSet
        metadata: {name: stuck-surge}
        spec:
          updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
          selector: {matchLabels: {app: stuck-surge}}
          template:
            metadata: {labels: {app: stuck-surge}}
            spec: {containers: [{name: main, image: 'app:1'}]}
      - apiVersion: apps/v1
        kind: DaemonSet
        metadata: {name: narrow}
        spec:
          updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
          selector: {matchLabels: {app: narrow}}
          template:
            metadata: {labels: {app: narrow}}
            spec: {containers: [{name: main, image: 'app:1'}]}
      - apiVersion: apps/v1
        kind: DaemonSet
        metadata: {name: manual}
        spec:
          updateStrategy: {type: OnDelete}
          selector: {matchLabels: {app: manual}}
          template:
            metadata: {labels: {app: manual}}
            spec: {containers: [{name: main, image: 'app:1'}]}
      - apiVersion: apps/v1
        kind: DaemonSet
        metadata: {name: patient}
        spec:
          minReadySeconds: 12
          updateStrategy: {rollingUpdate: {maxUnavailable: 2}}
          selector: {matchLabels: {app: patient}}
          template:
            metadata: {labels: {app: patient}}
            spec: {containers: [{name: main, image: 'app:1'}]}
  timeline:
    - {at: 18, action: patch, kind: DaemonSet, name: surge, patch: {spec: {template: {spec: {containers: [{name: main, image: 'app:2'}]}}}}}
    - {at: 18, action: patch, kind: DaemonSet, name: share, patch: {spec: {template: {spec: {containers: [{name: main, image: 'app:2'}]}}}}}
    - {at: 18, action: patch, kind: DaemonSet, name: stuck, patch: {spec: {template: {spec: {containers: [{name: main, image: 'app:2', resources: {requests: {cpu: '64'}}}]}}}}}
    - {at: 18, action: patch, kind: DaemonSet, name: stuck-surge, patch: {spec: {template: {spec: {containers: [{name: main, image: 'app:2', resources: {requests: {cpu: '64'}}}]}}}}}
    - {at: 18, action: patch, kind: DaemonSet, name: narrow, patch: {spec: {template: {spec: {nodeSelector: {pool: new}}}}}}
    - {at: 18, action: patch, kind: DaemonSet, name: manual, patch: {spec: {template: {spec: {containers: [{name: main, image: 'app:2'}]}}}}}
    - {at: 30, action: patch, kind: DaemonSet, name: patient, patch: {spec: {template: {spec: {containers: [{name: main, image: 'app:2'}]}}}}}
    - {at: 44, action: patch, kind: DaemonSet, name: stuck, patch: {spec: {template: {spec: {containers: [{name: main, image: 'app:2', resources: {requests: {cpu: 1m}}}]}}}}}
    - {at: 44, action: patch, kind: DaemonSet, name: stuck-surge, patch: {spec: {template: {spec: {containers: [{name: main, image: 'app:2', resources: {requests: {cpu: 1m}}}]}}}}}
probes:
  - {at: 25, workload: daemonset/surge, key: pool, omit: [messages, counts, domains]}
  - {at: 25, workload: daemonset/share, key: pool, omit: [messages, counts, domains]}
  - {at: 25, workload: daemonset/stuck, key: pool, omit: [messages, counts, domains]}
  - {at: 25, workload: daemonset/stuck-surge, key: pool, omit: [messages, counts, domains]}
  - {at: 25, workload: daemonset/narrow, key: pool, omit: [messages, counts, domains]}
  - {at: 25, workload: daemonset/manual, key: pool, omit: [messages, counts, domains]}
  - {at: 37, workload: daemonset/surge, key: pool, omit: [messages, counts, domains]}
  - {at: 37, workload: daemonset/narrow, key: pool, omit: [messages, counts, domains]}
  - {at: 37, workload: daemonset/patient, key: pool, omit: [messages, counts, domains]}
  - {at: 38, workload: daemonset/share, key: pool, omit: [messages, counts, domains]}
  - {at: 38, workload: daemonset/stuck, key: pool, omit: [messages, counts, domains]}
  - {at: 50, workload: daemonset/surge, key: pool, omit: [messages, counts, domains]}
  - {at: 50, workload: daemonset/share, key: pool, omit: [messages, counts, domains]}
  - {at: 50, workload: daemonset/narrow, key: pool, omit: [messages, counts, domains]}
  - {at: 50, workload: daemonset/patient, key: pool, omit: [messages, counts, domains]}
  - {at: 51, workload: daemonset/stuck, key: pool, omit: [messages, counts, domains]}
  - {at: 51, workload: daemonset/stuck-surge, key: pool, omit: [messages, counts, domains]}
  - {at: 63, workload: daemonset/stuck-surge, key: pool, omit: [messages, counts, domains]}
  - {at: 63, workload: daemonset/patient, key: pool, omit: [messages, counts, domains]}
  - {at: 65, workload: daemonset/stuck, key: pool, omit: [messages, counts, domains]}
runs: 2
observed:
  - {at: 25, namespace: default, workload: daemonset/surge, key: pool, ready: 4, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 25, namespace: default, workload: daemonset/share, key: pool, ready: 1, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 25, namespace: default, workload: daemonset/stuck, key: pool, ready: 2, pending: 2, terminating: 0, unlabelled: 0}
  - {at: 25, namespace: default, workload: daemonset/stuck-surge, key: pool, ready: 4, pending: 1, terminating: 0, unlabelled: 0}
  - {at: 25, namespace: default, workload: daemonset/narrow, key: pool, ready: 2, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 25, namespace: default, workload: daemonset/manual, key: pool, ready: 4, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 37, namespace: default, workload: daemonset/surge, key: pool, ready: 4, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 37, namespace: default, workload: daemonset/narrow, key: pool, ready: 2, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 37, namespace: default, workload: daemonset/patient, key: pool, ready: 2, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 38, namespace: default, workload: daemonset/share, key: pool, ready: 3, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 38, namespace: default, workload: daemonset/stuck, key: pool, ready: 2, pending: 2, terminating: 0, unlabelled: 0}
  - {at: 50, namespace: default, workload: daemonset/surge, key: pool, ready: 4, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 50, namespace: default, workload: daemonset/share, key: pool, ready: 4, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 50, namespace: default, workload: daemonset/narrow, key: pool, ready: 2, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 50, namespace: default, workload: daemonset/patient, key: pool, ready: 4, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 51, namespace: default, workload: daemonset/stuck, key: pool, ready: 2, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 51, namespace: default, workload: daemonset/stuck-surge, key: pool, ready: 4, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 63, namespace: default, workload: daemonset/stuck-surge, key: pool, ready: 4, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 63, namespace: default, workload: daemonset/patient, key: pool, ready: 2, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 65, namespace: default, workload: daemonset/stuck, key: pool, ready: 2, pending: 0, terminating: 0, unlabelled: 0}
