about: Stuck Deployments with no surge, one rolling and one recreated, are scaled.
scenario:
  name: deployment-stuck-without-surge
  cluster:
    nodeGroups:
      - {name: old, count: 2, labels: {pool: old}}
      - {name: new, count: 2, labels: {pool: new}}
    objects:
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: rounded}
        spec:
          replicas: 3
          strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 10%}}
          selector: {matchLabels: {app: rounded}}
          template:
            metadata: {labels: {app: rounded}}
            spec: {containers: [{name: main, image: 'app:1'}], nodeSelector: {pool: old}}
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: recreated}
        spec:
          replicas: 3
          strategy: {type: Recreate}
          selector: {matchLabels: {app: recreated}}
          template:
            metadata: {labels: {app: recreated}}
            spec: {containers: [{name: main, image: 'app:1'}], nodeSelector: {pool: old}}
  timeline:
    - {at: 10, action: patch, kind: Deployment, name: rounded, patch: {spec: {template: {spec: {nodeSelector: {pool: missing}}}}}}
    - {at: 10, action: patch, kind: Deployment, name: recreated, patch: {spec: {template: {spec: {nodeSelector: {pool: missing}}}}}}
    - {at: 20, action: scale, workload: deployment/rounded, replicas: 1}
    - {at: 20, action: scale, workload: deployment/recreated, replicas: 5}
    - {at: 32, action: scale, workload: deployment/rounded, replicas: 5}
    - {at: 32, action: patch, kind: Deployment, name: recreated, patch: {spec: {template: {spec: {nodeSelector: {pool: old}}}}}}
probes:
  - {at: 16, workload: deployment/rounded, key: pool, omit: [messages]}
  - {at: 16, workload: deployment/recreated, key: pool, omit: [messages]}
  - {at: 27, workload: deployment/rounded, key: pool, omit: [messages]}
  - {at: 27, workload: deployment/recreated, key: pool, omit: [messages]}
  - {at: 39, workload: deployment/rounded, key: pool, omit: [messages]}
  - {at: 39, workload: deployment/recreated, key: pool, omit: [messages]}
runs: 2
observed:
  - {at: 16, namespace: default, workload: deployment/rounded, key: pool, ready: 2, pending: 1, terminating: 0, unlabelled: 0, counts: [2, 0], domains: {new: 0, old: 2}}
  - {at: 16, namespace: default, workload: deployment/recreated, key: pool, ready: 0, pending: 3, terminating: 0, unlabelled: 0, counts: [0, 0], domains: {new: 0, old: 0}}
  - {at: 27, namespace: default, workload: deployment/rounded, key: pool, ready: 0, pending: 1, terminating: 0, unlabelled: 0, counts: [0, 0], domains: {new: 0, old: 0}}
  - {at: 27, namespace: default, workload: deployment/recreated, key: pool, ready: 0, pending: 5, terminating: 0, unlabelled: 0, counts: [0, 0], domains: {new: 0, old: 0}}
  - {at: 39, namespace: default, workload: deployment/rounded, key: pool, ready: 0, pending: 5, terminating: 0, unlabelled: 0, counts: [0, 0], domains: {new: 0, old: 0}}
  - {at: 39, namespace: default, workload: deployment/recreated, key: pool, ready: 5, pending: 0, terminating: 0, unlabelled: 0, counts: [5, 0], domains: {new: 0, old: 5}}
