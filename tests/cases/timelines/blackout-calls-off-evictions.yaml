about: When the last zone fails too, the NoExecute taints come off. Once a node is back, the countdown starts afresh.
scenario:
  name: blackout-calls-off-evictions
  settings: {nodeMonitorGracePeriod: 20s}
  cluster:
    nodeGroups:
      - {name: east, count: 1, zones: [a]}
      - {name: west, count: 1, zones: [b]}
    objects:
      - apiVersion: v1
        kind: Pod
        metadata: {name: patient, labels: {app: patient}}
        spec:
          containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 250m, memory: 256Mi}}}]
          nodeName: east-0
          tolerations:
            - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 45}
  timeline:
    - {at: 2, action: fail, zone: a}
    - {at: 22, action: fail, zone: b}
    - {at: 90, action: recover, zone: b}
probes:
  - {at: 86, workload: pod/patient}
  - {at: 135, workload: pod/patient}
  - {at: 165, workload: pod/patient}
runs: 2
observed:
  - {at: 86, namespace: default, workload: pod/patient, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {east-0: 1, west-0: 0}, messages: []}
  - {at: 135, namespace: default, workload: pod/patient, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {east-0: 1, west-0: 0}, messages: []}
  - {at: 165, namespace: default, workload: pod/patient, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 1, unlabelled: 0, counts: [0, 0], domains: {east-0: 0, west-0: 0}, messages: []}
