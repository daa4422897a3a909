about: Pods bound to or deleted on a silent node start and stop only once it is back; one that was starting goes on.
scenario:
  name: kubelet-returns-before-it-is-missed
  settings: {podStartup: 12s, podShutdown: 12s}
  cluster:
    nodeGroups:
      - {name: old, count: 2, labels: {pool: old}}
      - {name: cut, count: 1, labels: {pool: cut}}
    objects:
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: leaving}
        spec:
          replicas: 2
          selector: {matchLabels: {app: leaving}}
          template:
            metadata: {labels: {app: leaving}}
            spec: {containers: [{name: main, image: 'app:1'}], nodeSelector: {pool: cut}}
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: early}
        spec:
          replicas: 0
          selector: {matchLabels: {app: early}}
          template:
            metadata: {labels: {app: early}}
            spec: {containers: [{name: main, image: 'app:1'}], nodeSelector: {pool: cut}}
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: late}
        spec:
          replicas: 0
          selector: {matchLabels: {app: late}}
          template:
            metadata: {labels: {app: late}}
            spec: {containers: [{name: main, image: 'app:1'}], nodeSelector: {pool: cut}}
  timeline:
    - {at: 14, action: scale, workload: deployment/early, replicas: 1}
    - {at: 19, action: fail, node: cut-0}
    - {at: 24, action: scale, workload: deployment/late, replicas: 1}
    - {at: 24, action: scale, workload: deployment/leaving, replicas: 1}
    - {at: 44, action: recover, node: cut-0}
probes:
  - {at: 39, workload: deployment/leaving, key: pool, omit: [messages]}
  - {at: 39, workload: deployment/early, key: pool, omit: [messages]}
  - {at: 39, workload: deployment/late, key: pool, omit: [messages]}
  - {at: 50, workload: deployment/leaving, key: pool, omit: [messages]}
  - {at: 50, workload: deployment/early, key: pool, omit: [messages]}
  - {at: 50, workload: deployment/late, key: pool, omit: [messages]}
  - {at: 62, workload: deployment/leaving, key: pool, omit: [messages]}
  - {at: 62, workload: deployment/early, key: pool, omit: [messages]}
  - {at: 62, workload: deployment/late, key: pool, omit: [messages]}
runs: 2
observed:
  - {at: 39, namespace: default, workload: deployment/leaving, key: pool, ready: 1, pending: 0, terminating: 1, unlabelled: 0, counts: [1, 0], domains: {cut: 1, old: 0}}
  - {at: 39, namespace: default, workload: deployment/early, key: pool, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {cut: 1, old: 0}}
  - {at: 39, namespace: default, workload: deployment/late, key: pool, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {cut: 1, old: 0}}
  - {at: 50, namespace: default, workload: deployment/leaving, key: pool, ready: 1, pending: 0, terminating: 1, unlabelled: 0, counts: [1, 0], domains: {cut: 1, old: 0}}
  - {at: 50, namespace: default, workload: deployment/early, key: pool, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {cut: 1, old: 0}}
  - {at: 50, namespace: default, workload: deployment/late, key: pool, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {cut: 1, old: 0}}
  - {at: 62, namespace: default, workload: deployment/leaving, key: pool, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {cut: 1, old: 0}}
  - {at: 62, namespace: default, workload: deployment/early, key: pool, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {cut: 1, old: 0}}
  - {at: 62, namespace: default, workload: deployment/late, key: pool, ready: 1, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {cut: 1, old: 0}}
