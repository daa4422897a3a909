about: A ReplicaSet adopts and releases pods by label and a Deployment does not; deleting an owner deletes its pods.
scenario:
  name: adoption-release-and-cascade
  settings: {podShutdown: 16s}
  cluster:
    nodeGroups:
      - {name: old, count: 2, labels: {pool: old}}
      - {name: new, count: 2, labels: {pool: new}}
    objects:
      - apiVersion: v1
        kind: Pod
        metadata: {name: stray, labels: {app: web}}
        spec: {containers: [{name: main, image: 'app:1'}], nodeName: new-0}
      - apiVersion: v1
        kind: Pod
        metadata: {name: kept, labels: {app: set}}
        spec: {containers: [{name: main, image: 'app:1'}], nodeName: new-0}
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          replicas: 2
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: main, image: 'app:1'}], nodeSelector: {pool: old}}
      - apiVersion: apps/v1
        kind: ReplicaSet
        metadata: {name: set}
        spec:
          replicas: 2
          selector: {matchLabels: {app: set}}
          template:
            metadata: {labels: {app: set}}
            spec: {containers: [{name: main, image: 'app:1'}], nodeSelector: {pool: old}}
      - apiVersion: v1
        kind: ReplicationController
        metadata: {name: legacy}
        spec:
          replicas: 2
          template:
            metadata: {labels: {app: legacy}}
            spec: {containers: [{name: main, image: 'app:1'}]}
      - apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: db}
        spec:
          replicas: 2
          podManagementPolicy: Parallel
          selector: {matchLabels: {app: db}}
          template:
            metadata: {labels: {app: db}}
            spec: {containers: [{name: main, image: 'app:1'}], nodeSelector: {pool: old}}
      - apiVersion: apps/v1
        kind: DaemonSet
        metadata: {name: agent}
        spec:
          selector: {matchLabels: {app: agent}}
          template:
            metadata: {labels: {app: agent}}
            spec: {containers: [{name: main, image: 'app:1'}]}
  timeline:
    - {at: 10, action: patch, kind: Pod, name: kept, patch: {metadata: {labels: {app: other}}}}
    - {at: 10, action: delete, kind: ReplicaSet, selector: app=web}
    - {at: 10, action: delete, kind: StatefulSet, name: db}
    - {at: 10, action: delete, kind: DaemonSet, name: agent}
    - {at: 10, action: scale, workload: replicationcontroller/legacy, replicas: 1}
    - at: 15
      action: apply
      objects:
        - apiVersion: apps/v1
          kind: StatefulSet
          metadata: {name: db}
          spec:
            replicas: 2
            podManagementPolicy: Parallel
            selector: {matchLabels: {app: db}}
            template:
              metadata: {labels: {app: db}}
              spec: {containers: [{name: main, image: 'app:1'}], nodeSelector: {pool: old}}
        - apiVersion: apps/v1
          kind: DaemonSet
          metadata: {name: agent}
          spec:
            selector: {matchLabels: {app: agent}}
            template:
              metadata: {labels: {app: agent}}
              spec: {containers: [{name: main, image: 'app:1'}]}
    - at: 28
      action: apply
      objects:
        - apiVersion: v1
          kind: Pod
          metadata: {name: extra, labels: {app: set}}
          spec: {containers: [{name: main, image: 'app:1'}]}
    - {at: 28, action: delete, kind: Deployment, name: web}
probes:
  - {at: 6, workload: deployment/web, key: pool, omit: [messages]}
  - {at: 6, workload: pod/stray, key: pool, omit: [messages]}
  - {at: 6, workload: replicaset/set, key: pool, omit: [messages]}
  - {at: 6, workload: pod/kept, key: pool, omit: [messages]}
  - {at: 6, workload: replicationcontroller/legacy, key: missing, omit: [messages]}
  - {at: 20, workload: deployment/web, key: pool, omit: [messages]}
  - {at: 20, workload: replicaset/set, key: pool, omit: [messages]}
  - {at: 20, workload: pod/kept, key: pool, omit: [messages]}
  - {at: 20, workload: replicationcontroller/legacy, key: missing, omit: [messages]}
  - {at: 21, workload: statefulset/db, key: pool, omit: [messages]}
  - {at: 21, workload: daemonset/agent, key: pool, omit: [messages]}
  - {at: 35, workload: deployment/web, key: pool, omit: [messages]}
  - {at: 35, workload: daemonset/agent, key: pool, omit: [messages]}
  - {at: 50, workload: deployment/web, key: pool, omit: [messages]}
  - {at: 50, workload: pod/stray, key: pool, omit: [messages]}
  - {at: 50, workload: replicaset/set, key: pool, omit: [messages]}
  - {at: 50, workload: pod/extra, key: pool, omit: [messages]}
  - {at: 64, workload: statefulset/db, key: pool, omit: [messages]}
runs: 2
observed:
  - {at: 6, namespace: default, workload: deployment/web, key: pool, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [2, 0], domains: {new: 0, old: 2}}
  - {at: 6, namespace: default, workload: pod/stray, key: pool, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {new: 1, old: 0}}
  - {at: 6, namespace: default, workload: replicaset/set, key: pool, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 1], domains: {new: 1, old: 1}}
  - {at: 6, namespace: default, workload: pod/kept, key: pool, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0, 0], domains: {new: 0, old: 0}}
  - {at: 6, namespace: default, workload: replicationcontroller/legacy, key: missing, ready: 2, pending: 0, terminating: 0, unlabelled: 2, counts: [], domains: {}}
  - {at: 20, namespace: default, workload: deployment/web, key: pool, ready: 2, pending: 0, terminating: 2, unlabelled: 0, counts: [2, 0], domains: {new: 0, old: 2}}
  - {at: 20, namespace: default, workload: replicaset/set, key: pool, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [2, 0], domains: {new: 0, old: 2}}
  - {at: 20, namespace: default, workload: pod/kept, key: pool, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {new: 1, old: 0}}
  - {at: 20, namespace: default, workload: replicationcontroller/legacy, key: missing, ready: 1, pending: 0, terminating: 1, unlabelled: 1, counts: [], domains: {}}
  - {at: 21, namespace: default, workload: statefulset/db, key: pool, ready: 0, pending: 0, terminating: 2, unlabelled: 0, counts: [0, 0], domains: {new: 0, old: 0}}
  - {at: 21, namespace: default, workload: daemonset/agent, key: pool, ready: 4, pending: 0, terminating: 4, unlabelled: 0, counts: [2, 2], domains: {new: 2, old: 2}}
  - {at: 35, namespace: default, workload: deployment/web, key: pool, ready: 0, pending: 0, terminating: 2, unlabelled: 0, counts: [0, 0], domains: {new: 0, old: 0}}
  - {at: 35, namespace: default, workload: daemonset/agent, key: pool, ready: 4, pending: 0, terminating: 0, unlabelled: 0, counts: [2, 2], domains: {new: 2, old: 2}}
  - {at: 50, namespace: default, workload: deployment/web, key: pool, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0, 0], domains: {new: 0, old: 0}}
  - {at: 50, namespace: default, workload: pod/stray, key: pool, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {new: 1, old: 0}}
  - {at: 50, namespace: default, workload: replicaset/set, key: pool, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [2, 0], domains: {new: 0, old: 2}}
  - {at: 50, namespace: default, workload: pod/extra, key: pool, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0, 0], domains: {new: 0, old: 0}}
  - {at: 64, namespace: default, workload: statefulset/db, key: pool, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [2, 0], domains: {new: 0, old: 2}}
