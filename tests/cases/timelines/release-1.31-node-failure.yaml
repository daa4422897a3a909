about: On 1.31 a silent node is noticed after 40 s, not 50, and a refusal names the taint.
scenario:
  name: release-1.31-node-failure
  settings: {kubernetes: '1.31'}
  cluster:
    nodeGroups:
    - {name: worker, count: 3}
    objects:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 3
        selector:
          matchLabels: {app: web}
        template:
          metadata:
            labels: {app: web}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m, memory: 128Mi}
            topologySpreadConstraints:
            - maxSkew: 1
              topologyKey: kubernetes.io/hostname
              whenUnsatisfiable: DoNotSchedule
              labelSelector:
                matchLabels: {app: web}
            tolerations:
            - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 20}
  timeline:
  - {at: 10, action: fail, node: worker-0}
  - {at: 92, action: recover, node: worker-0}
probes:
- {at: 8, workload: deployment/web}
- {at: 38, workload: deployment/web}
- {at: 58, workload: deployment/web}
- {at: 88, workload: deployment/web}
- {at: 112, workload: deployment/web}
runs: 2
observed:
  - {at: 8, namespace: default, workload: deployment/web, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 1, 1], domains: {worker-0: 1, worker-1: 1, worker-2: 1}, messages: []}
  - {at: 38, namespace: default, workload: deployment/web, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 1, 1], domains: {worker-0: 1, worker-1: 1, worker-2: 1}, messages: []}
  - {at: 58, namespace: default, workload: deployment/web, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 1, 1], domains: {worker-0: 1, worker-1: 1, worker-2: 1}, messages: []}
  - {at: 88, namespace: default, workload: deployment/web, key: kubernetes.io/hostname, ready: 2, pending: 1, terminating: 1, unlabelled: 0, counts: [1, 1, 0], domains: {worker-0: 0, worker-1: 1, worker-2: 1}, messages: ['0/3 nodes are available: 1 node(s) had untolerated taint {node.kubernetes.io/unreachable: }, 2 node(s) didn''t match pod topology spread constraints.']}
  - {at: 112, namespace: default, workload: deployment/web, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, unlabelled: 0, counts: [1, 1, 1], domains: {worker-0: 1, worker-1: 1, worker-2: 1}, messages: []}
