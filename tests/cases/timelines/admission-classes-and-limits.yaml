about: A missing class holds pods back until it exists; a LimitRange and a RuntimeClass change what pods ask for.
scenario:
  name: admission-classes-and-limits
  cluster:
    nodeGroups:
      - {name: classy, count: 1, labels: {pool: classy}}
      - {name: bare, count: 1, labels: {pool: bare}}
      - {name: limited, count: 1, labels: {pool: limited}}
      - {name: greedy, count: 1, labels: {pool: greedy}}
      - {name: sandboxed, count: 1, labels: {pool: sandboxed}}
    objects:
      - apiVersion: v1
        kind: LimitRange
        metadata: {name: defaults}
        spec: {limits: [{type: Container, default: {cpu: 1500m}, defaultRequest: {cpu: '1'}}]}
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: classy}
        spec:
          replicas: 2
          selector: {matchLabels: {app: classy}}
          template:
            metadata: {labels: {app: classy}}
            spec: {containers: [{name: main, image: 'app:1'}], nodeSelector: {pool: classy}, priorityClassName: gold}
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: bare}
        spec:
          replicas: 6
          selector: {matchLabels: {app: bare}}
          template:
            metadata: {labels: {app: bare}}
            spec: {containers: [{name: main, image: 'app:1'}], nodeSelector: {pool: bare}}
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: limited}
        spec:
          replicas: 3
          selector: {matchLabels: {app: limited}}
          template:
            metadata: {labels: {app: limited}}
            spec: {containers: [{name: main, image: 'app:1', resources: {limits: {cpu: '2'}}}], nodeSelector: {pool: limited}}
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: greedy}
        spec:
          replicas: 1
          selector: {matchLabels: {app: greedy}}
          template:
            metadata: {labels: {app: greedy}}
            spec: {containers: [{name: main, image: 'app:1', resources: {requests: {cpu: '2'}}}], nodeSelector: {pool: greedy}}
      - apiVersion: node.k8s.io/v1
        kind: RuntimeClass
        metadata: {name: sandbox}
        handler: sandbox
        overhead: {podFixed: {cpu: 300m}}
        scheduling: {nodeSelector: {pool: sandboxed}}
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: sandboxed}
        spec:
          replicas: 4
          selector: {matchLabels: {app: sandboxed}}
          template:
            metadata: {labels: {app: sandboxed}}
            spec: {containers: [{name: main, image: 'app:1'}], runtimeClassName: sandbox}
  timeline:
    - at: 8
      action: apply
      objects:
        - apiVersion: scheduling.k8s.io/v1
          kind: PriorityClass
          metadata: {name: gold}
          value: 100
probes:
  - {at: 4, workload: deployment/classy, key: pool, omit: [messages]}
  - {at: 14, workload: deployment/bare, key: pool}
  - {at: 14, workload: deployment/limited, key: pool}
  - {at: 14, workload: deployment/greedy, key: pool}
  - {at: 14, workload: deployment/sandboxed, key: pool}
  - {at: 30, workload: deployment/classy, key: pool, omit: [messages]}
runs: 2
observed:
  - {at: 4, namespace: default, workload: deployment/classy, key: pool, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0, 0, 0, 0, 0], domains: {bare: 0, classy: 0, greedy: 0, limited: 0, sandboxed: 0}}
  - {at: 14, namespace: default, workload: deployment/bare, key: pool, ready: 4, pending: 2, terminating: 0, unlabelled: 0, counts: [4, 0, 0, 0, 0], domains: {bare: 4, classy: 0, greedy: 0, limited: 0, sandboxed: 0}, messages: ['0/5 nodes are available: 1 Insufficient cpu, 4 node(s) didn''t match Pod''s node affinity/selector.']}
  - {at: 14, namespace: default, workload: deployment/limited, key: pool, ready: 2, pending: 1, terminating: 0, unlabelled: 0, counts: [2, 0, 0, 0, 0], domains: {bare: 0, classy: 0, greedy: 0, limited: 2, sandboxed: 0}, messages: ['0/5 nodes are available: 1 Insufficient cpu, 4 node(s) didn''t match Pod''s node affinity/selector.']}
  - {at: 14, namespace: default, workload: deployment/greedy, key: pool, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [0, 0, 0, 0, 0], domains: {bare: 0, classy: 0, greedy: 0, limited: 0, sandboxed: 0}, messages: []}
  - {at: 14, namespace: default, workload: deployment/sandboxed, key: pool, ready: 3, pending: 1, terminating: 0, unlabelled: 0, counts: [3, 0, 0, 0, 0], domains: {bare: 0, classy: 0, greedy: 0, limited: 0, sandboxed: 3}, messages: ['0/5 nodes are available: 1 Insufficient cpu, 4 node(s) didn''t match Pod''s node affinity/selector.']}
  - {at: 30, namespace: default, workload: deployment/classy, key: pool, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [2, 0, 0, 0, 0], domains: {bare: 0, classy: 2, greedy: 0, limited: 0, sandboxed: 0}}
