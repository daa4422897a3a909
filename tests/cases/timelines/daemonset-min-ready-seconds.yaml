about: A DaemonSet looks again only every minReadySeconds, so it is late for a pod that turns available in between.
scenario:
  name: daemonset-min-ready-seconds
  settings: {podStartup: 22s}
  cluster:
    nodeGroups:
      - {name: old, count: 2, labels: {pool: old}}
      - {name: new, count: 2, labels: {pool: new}}
    objects:
      - apiVersion: apps/v1
        kind: DaemonSet
        metadata: {name: agent}
        spec:
          minReadySeconds: 24
          updateStrategy: {rollingUpdate: {maxUnavailable: 2}}
          selector: {matchLabels: {app: agent}}
          template:
            metadata: {labels: {app: agent}}
            spec: {containers: [{name: main, image: 'app:1'}]}
  timeline:
    - {at: 54, action: patch, kind: DaemonSet, name: agent, patch: {spec: {template: {spec: {containers: [{name: main, image: 'app:2'}]}}}}}
    - at: 62
      action: apply
      objects:
        - apiVersion: v1
          kind: Node
          metadata: {name: extra}
          status: {allocatable: {cpu: '4', memory: 16Gi, pods: '110'}}
probes:
  - {at: 68, workload: daemonset/agent, key: pool, omit: [messages, counts, domains]}
  - {at: 94, workload: daemonset/agent, key: pool, omit: [messages, counts, domains]}
  - {at: 117, workload: daemonset/agent, key: pool, omit: [messages, counts, domains]}
  - {at: 138, workload: daemonset/agent, key: pool, omit: [messages, counts, domains]}
runs: 2
observed:
  - {at: 68, namespace: default, workload: daemonset/agent, key: pool, ready: 2, pending: 0, terminating: 0, unlabelled: 1}
  - {at: 94, namespace: default, workload: daemonset/agent, key: pool, ready: 5, pending: 0, terminating: 0, unlabelled: 1}
  - {at: 117, namespace: default, workload: daemonset/agent, key: pool, ready: 4, pending: 0, terminating: 0, unlabelled: 1}
  - {at: 138, namespace: default, workload: daemonset/agent, key: pool, ready: 4, pending: 0, terminating: 0, unlabelled: 1}
