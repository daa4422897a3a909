about: A paused Deployment scales, in proportion if it was mid-rollout, but rolls nothing out.
scenario:
  name: deployment-paused
  cluster:
    nodeGroups:
      - {name: old, count: 2, labels: {pool: old}}
      - {name: new, count: 2, labels: {pool: new}}
    objects:
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: paused}
        spec:
          replicas: 4
          selector: {matchLabels: {app: paused}}
          template:
            metadata: {labels: {app: paused}}
            spec: {containers: [{name: main, image: 'app:1'}], nodeSelector: {pool: old}}
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: frozen}
        spec:
          replicas: 9
          selector: {matchLabels: {app: frozen}}
          template:
            metadata: {labels: {app: frozen}}
            spec: {containers: [{name: main, image: 'app:1'}], nodeSelector: {pool: old}}
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: unborn}
        spec:
          replicas: 2
          paused: true
          selector: {matchLabels: {app: unborn}}
          template:
            metadata: {labels: {app: unborn}}
            spec: {containers: [{name: main, image: 'app:1'}], nodeSelector: {pool: old}}
  timeline:
    - {at: 10, action: patch, kind: Deployment, name: paused, patch: {spec: {paused: true, template: {spec: {nodeSelector: {pool: new}}}}}}
    - {at: 10, action: patch, kind: Deployment, name: frozen, patch: {spec: {template: {spec: {nodeSelector: {pool: missing}}}}}}
    - {at: 20, action: scale, workload: deployment/paused, replicas: 6}
    - {at: 20, action: patch, kind: Deployment, name: frozen, patch: {spec: {paused: true}}}
    - {at: 20, action: patch, kind: Deployment, name: unborn, patch: {spec: {paused: false}}}
    - {at: 32, action: patch, kind: Deployment, name: paused, patch: {spec: {paused: false}}}
    - {at: 32, action: scale, workload: deployment/frozen, replicas: 4}
    - {at: 44, action: scale, workload: deployment/frozen, replicas: 17}
probes:
  - {at: 6, workload: deployment/unborn, key: pool, omit: [messages]}
  - {at: 16, workload: deployment/paused, key: pool, omit: [messages]}
  - {at: 16, workload: deployment/frozen, key: pool, omit: [messages]}
  - {at: 27, workload: deployment/paused, key: pool, omit: [messages]}
  - {at: 27, workload: deployment/frozen, key: pool, omit: [messages]}
  - {at: 27, workload: deployment/unborn, key: pool, omit: [messages]}
  - {at: 39, workload: deployment/frozen, key: pool, omit: [messages]}
  - {at: 54, workload: deployment/paused, key: pool, omit: [messages]}
  - {at: 54, workload: deployment/frozen, key: pool, omit: [messages]}
runs: 2
observed:
  - {at: 6, namespace: default, workload: deployment/unborn, key: pool, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0, 0], domains: {new: 0, old: 0}}
  - {at: 16, namespace: default, workload: deployment/paused, key: pool, ready: 4, pending: 0, terminating: 0, unlabelled: 0, counts: [4, 0], domains: {new: 0, old: 4}}
  - {at: 16, namespace: default, workload: deployment/frozen, key: pool, ready: 7, pending: 5, terminating: 0, unlabelled: 0, counts: [7, 0], domains: {new: 0, old: 7}}
  - {at: 27, namespace: default, workload: deployment/paused, key: pool, ready: 6, pending: 0, terminating: 0, unlabelled: 0, counts: [6, 0], domains: {new: 0, old: 6}}
  - {at: 27, namespace: default, workload: deployment/frozen, key: pool, ready: 7, pending: 5, terminating: 0, unlabelled: 0, counts: [7, 0], domains: {new: 0, old: 7}}
  - {at: 27, namespace: default, workload: deployment/unborn, key: pool, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [2, 0], domains: {new: 0, old: 2}}
  - {at: 39, namespace: default, workload: deployment/frozen, key: pool, ready: 3, pending: 2, terminating: 0, unlabelled: 0, counts: [3, 0], domains: {new: 0, old: 3}}
  - {at: 54, namespace: default, workload: deployment/paused, key: pool, ready: 6, pending: 0, terminating: 0, unlabelled: 0, counts: [6, 0], domains: {new: 6, old: 0}}
  - {at: 54, namespace: default, workload: deployment/frozen, key: pool, ready: 13, pending: 9, terminating: 0, unlabelled: 0, counts: [13, 0], domains: {new: 0, old: 13}}
