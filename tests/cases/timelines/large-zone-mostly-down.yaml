about: When most of a zone of more than 50 nodes is down, its nodes are tainted one every 100 s.
scenario:
  name: large-zone-mostly-down
  settings: {nodeMonitorGracePeriod: 20s}
  cluster:
    nodeGroups:
      - {name: lost, count: 29, cpu: 250m, labels: {pool: lost}}
      - {name: idle, count: 23, taints: ['reserved=yes:NoSchedule']}
    objects:
      - apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec:
          replicas: 29
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec:
              containers: [{name: main, image: 'app:1', resources: {requests: {cpu: 250m, memory: 256Mi}}}]
              topologySpreadConstraints:
                - maxSkew: 1
                  topologyKey: kubernetes.io/hostname
                  whenUnsatisfiable: ScheduleAnyway
                  labelSelector: {matchLabels: {app: web}}
              tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 5}]
  timeline:
    - {at: 15, action: fail, selector: pool=lost}
probes:
  - {at: 75, workload: deployment/web, key: pool, omit: [messages]}
  - {at: 120, workload: deployment/web, key: pool, omit: [messages]}
  - {at: 165, workload: deployment/web, key: pool, omit: [messages]}
runs: 2
observed:
  - {at: 75, namespace: default, workload: deployment/web, key: pool, ready: 0, pending: 1, terminating: 1, unlabelled: 0, counts: [28], domains: {lost: 28}}
  - {at: 120, namespace: default, workload: deployment/web, key: pool, ready: 0, pending: 1, terminating: 1, unlabelled: 0, counts: [28], domains: {lost: 28}}
  - {at: 165, namespace: default, workload: deployment/web, key: pool, ready: 0, pending: 2, terminating: 2, unlabelled: 0, counts: [27], domains: {lost: 27}}
