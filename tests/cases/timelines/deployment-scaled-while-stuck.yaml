about: Stuck Deployments that are changed again, scaled along with a new template, or recreated.
scenario:
  name: deployment-scaled-while-stuck
  cluster:
    nodeGroups:
      - {name: old, count: 2, labels: {pool: old}}
      - {name: new, count: 2, labels: {pool: new}}
    objects:
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: rollover}
        spec:
          replicas: 7
          selector: {matchLabels: {app: rollover}}
          template:
            metadata: {labels: {app: rollover}}
            spec: {containers: [{name: main, image: 'app:1'}], nodeSelector: {pool: old}}
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: both}
        spec:
          replicas: 4
          selector: {matchLabels: {app: both}}
          template:
            metadata: {labels: {app: both}}
            spec: {containers: [{name: main, image: 'app:1'}], nodeSelector: {pool: old}}
  timeline:
    - {at: 10, action: patch, kind: Deployment, name: rollover, patch: {spec: {template: {spec: {nodeSelector: {pool: missing}}}}}}
    - {at: 10, action: patch, kind: Deployment, name: both, patch: {spec: {replicas: 9, template: {spec: {nodeSelector: {pool: missing}}}}}}
    - {at: 20, action: patch, kind: Deployment, name: rollover, patch: {spec: {template: {spec: {nodeSelector: {pool: absent}}}}}}
    - {at: 20, action: scale, workload: deployment/both, replicas: 0}
    - {at: 32, action: scale, workload: deployment/rollover, replicas: 13}
    - {at: 32, action: scale, workload: deployment/both, replicas: 3}
    - {at: 44, action: patch, kind: Deployment, name: rollover, patch: {spec: {template: {spec: {nodeSelector: {pool: old}}}}}}
probes:
  - {at: 16, workload: deployment/rollover, key: pool, omit: [messages]}
  - {at: 16, workload: deployment/both, key: pool, omit: [messages]}
  - {at: 27, workload: deployment/rollover, key: pool, omit: [messages]}
  - {at: 27, workload: deployment/both, key: pool, omit: [messages]}
  - {at: 39, workload: deployment/rollover, key: pool, omit: [messages]}
  - {at: 39, workload: deployment/both, key: pool, omit: [messages]}
  - {at: 54, workload: deployment/rollover, key: pool, omit: [messages]}
runs: 2
observed:
  - {at: 16, namespace: default, workload: deployment/rollover, key: pool, ready: 6, pending: 3, terminating: 0, unlabelled: 0, counts: [6, 0], domains: {new: 0, old: 6}}
  - {at: 16, namespace: default, workload: deployment/both, key: pool, ready: 7, pending: 5, terminating: 0, unlabelled: 0, counts: [7, 0], domains: {new: 0, old: 7}}
  - {at: 27, namespace: default, workload: deployment/rollover, key: pool, ready: 6, pending: 3, terminating: 0, unlabelled: 0, counts: [6, 0], domains: {new: 0, old: 6}}
  - {at: 27, namespace: default, workload: deployment/both, key: pool, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0, 0], domains: {new: 0, old: 0}}
  - {at: 39, namespace: default, workload: deployment/rollover, key: pool, ready: 10, pending: 7, terminating: 0, unlabelled: 0, counts: [10, 0], domains: {new: 0, old: 10}}
  - {at: 39, namespace: default, workload: deployment/both, key: pool, ready: 0, pending: 3, terminating: 0, unlabelled: 0, counts: [0, 0], domains: {new: 0, old: 0}}
  - {at: 54, namespace: default, workload: deployment/rollover, key: pool, ready: 13, pending: 0, terminating: 0, unlabelled: 0, counts: [13, 0], domains: {new: 0, old: 13}}
