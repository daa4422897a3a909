about: The scheduler of 1.33.4 overlooks a sidecar's host port, and puts two such pods on one node.
scenario:
  name: release-1.33-sidecar-host-port
  settings: {kubernetes: '1.33'}
  cluster:
    nodeGroups:
    - {name: worker, count: 1}
    objects:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 2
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
            initContainers:
            - name: proxy
              image: proxy:1
              restartPolicy: Always
              ports:
              - {containerPort: 80, hostPort: 80}
  timeline: []
probes:
- {at: 8, workload: deployment/web}
runs: 2
observed:
  - {at: 8, namespace: default, workload: deployment/web, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0, counts: [2], domains: {worker-0: 2}, messages: []}
