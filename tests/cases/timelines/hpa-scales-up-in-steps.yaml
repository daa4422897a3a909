about: Without behavior a step at most doubles, or reaches 4. With an empty one it may add 4. Neither passes maxReplicas.
scenario:
  name: hpa-scales-up-in-steps
  cluster:
    nodeGroups:
    - {name: node, count: 3, cpu: 16}
    objects:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: plain}
      spec:
        replicas: 1
        selector:
          matchLabels: {app: plain}
        template:
          metadata:
            labels: {app: plain}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m, memory: 100Mi}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: plain}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: plain}
        minReplicas: 1
        maxReplicas: 14
        metrics:
        - type: Resource
          resource:
            name: cpu
            target: {type: Utilization, averageUtilization: 50}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: ruled}
      spec:
        replicas: 1
        selector:
          matchLabels: {app: ruled}
        template:
          metadata:
            labels: {app: ruled}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m, memory: 100Mi}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: ruled}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: ruled}
        minReplicas: 1
        maxReplicas: 14
        metrics:
        - type: Resource
          resource:
            name: cpu
            target: {type: Utilization, averageUtilization: 50}
        behavior:
          scaleUp: {}
  timeline:
  - {at: 5, action: load, workload: deployment/plain, cpu: 1}
  - {at: 5, action: load, workload: deployment/ruled, cpu: 1}
probes:
- at: 10
  workload: deployment/plain
  omit: [domains, counts, messages]
- at: 10
  workload: deployment/ruled
  omit: [domains, counts, messages]
- at: 23
  workload: deployment/plain
  omit: [domains, counts, messages]
- at: 23
  workload: deployment/ruled
  omit: [domains, counts, messages]
- at: 38
  workload: deployment/plain
  omit: [domains, counts, messages]
- at: 38
  workload: deployment/ruled
  omit: [domains, counts, messages]
- at: 53
  workload: deployment/plain
  omit: [domains, counts, messages]
- at: 53
  workload: deployment/ruled
  omit: [domains, counts, messages]
- at: 68
  workload: deployment/plain
  omit: [domains, counts, messages]
- at: 68
  workload: deployment/ruled
  omit: [domains, counts, messages]
runs: 2
observed:
  - {at: 10, namespace: default, workload: deployment/plain, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 10, namespace: default, workload: deployment/ruled, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 23, namespace: default, workload: deployment/plain, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 23, namespace: default, workload: deployment/ruled, key: kubernetes.io/hostname, ready: 5, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 38, namespace: default, workload: deployment/plain, key: kubernetes.io/hostname, ready: 8, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 38, namespace: default, workload: deployment/ruled, key: kubernetes.io/hostname, ready: 10, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 53, namespace: default, workload: deployment/plain, key: kubernetes.io/hostname, ready: 14, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 53, namespace: default, workload: deployment/ruled, key: kubernetes.io/hostname, ready: 14, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 68, namespace: default, workload: deployment/plain, key: kubernetes.io/hostname, ready: 14, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 68, namespace: default, workload: deployment/ruled, key: kubernetes.io/hostname, ready: 14, pending: 0, terminating: 0, unlabelled: 0}
