about: Pods that are still starting, or have no node, count as using nothing, so the same load asks for no more of them.
scenario:
  name: hpa-unready-pods
  cluster:
    nodeGroups:
    - {name: node, count: 1, cpu: 4900m}
    objects:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: slow}
      spec:
        replicas: 2
        selector:
          matchLabels: {app: slow}
        template:
          metadata:
            labels: {app: slow}
            annotations: {cluster-twin/startup: 24s}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m, memory: 100Mi}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: slow}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: slow}
        minReplicas: 1
        maxReplicas: 40
        metrics:
        - type: Resource
          resource:
            name: cpu
            target: {type: Utilization, averageUtilization: 50}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: cramped}
      spec:
        replicas: 2
        selector:
          matchLabels: {app: cramped}
        template:
          metadata:
            labels: {app: cramped}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: '1'}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: cramped}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: cramped}
        minReplicas: 1
        maxReplicas: 30
        metrics:
        - type: Resource
          resource:
            name: cpu
            target: {type: Utilization, averageUtilization: 50}
  timeline:
  - {at: 35, action: load, workload: deployment/slow, cpu: 200m}
  - {at: 35, action: load, workload: deployment/cramped, cpu: 3}
  - {at: 80, action: load, workload: deployment/cramped, cpu: 5}
probes:
- at: 53
  workload: deployment/slow
  omit: [domains, counts, messages]
- at: 53
  workload: deployment/cramped
  omit: [domains, counts, messages]
- at: 64
  workload: deployment/slow
  omit: [domains, counts, messages]
- at: 64
  workload: deployment/cramped
  omit: [domains, counts, messages]
- at: 83
  workload: deployment/slow
  omit: [domains, counts, messages]
- at: 83
  workload: deployment/cramped
  omit: [domains, counts, messages]
- at: 98
  workload: deployment/slow
  omit: [domains, counts, messages]
- at: 98
  workload: deployment/cramped
  omit: [domains, counts, messages]
runs: 2
observed:
  - {at: 53, namespace: default, workload: deployment/slow, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 53, namespace: default, workload: deployment/cramped, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 64, namespace: default, workload: deployment/slow, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 64, namespace: default, workload: deployment/cramped, key: kubernetes.io/hostname, ready: 4, pending: 2, terminating: 0, unlabelled: 0}
  - {at: 83, namespace: default, workload: deployment/slow, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 83, namespace: default, workload: deployment/cramped, key: kubernetes.io/hostname, ready: 4, pending: 2, terminating: 0, unlabelled: 0}
  - {at: 98, namespace: default, workload: deployment/slow, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 98, namespace: default, workload: deployment/cramped, key: kubernetes.io/hostname, ready: 4, pending: 6, terminating: 0, unlabelled: 0}
