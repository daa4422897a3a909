about: A healthy node that is excluded from disruption checks does not keep the cluster out of the all-zones-down
  brake.
scenario:
  name: excluded-node-and-blackout
  settings: {nodeMonitorGracePeriod: 20s}
  cluster:
    nodeGroups:
      - {name: idle, count: 3, labels: {pool: idle}}
      - {name: worker, count: 1}
      - {name: edge, count: 1, labels: {node.kubernetes.io/exclude-disruption: ''}}
    objects:
      - apiVersion: v1
        kind: Pod
        metadata: {name: patient, labels: {app: patient}}
        spec:
          containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 250m, memory: 256Mi}}}]
          nodeName: worker-0
          tolerations:
            - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 15}
  timeline:
    - {at: 2, action: fail, selector: pool=idle}
    - {at: 17, action: fail, node: worker-0}
probes:
  - {at: 90, workload: pod/patient}
runs: 2
observed:
  - {at: 90, namespace: default, workload: pod/patient, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 0, 0, 0, 0], domains: {edge-0: 0, idle-0: 0, idle-1: 0, idle-2: 0, worker-0: 1}, messages: []}
