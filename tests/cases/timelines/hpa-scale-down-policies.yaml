about: Going down, a percentage rounds the count down. Max takes the larger change of a period, and Min the smaller.
scenario:
  name: hpa-scale-down-policies
  cluster:
    nodeGroups:
    - {name: node, count: 3, cpu: 16}
    objects:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: most}
      spec:
        replicas: 9
        selector:
          matchLabels: {app: most}
        template:
          metadata:
            labels: {app: most}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m, memory: 100Mi}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: most}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: most}
        minReplicas: 1
        maxReplicas: 40
        metrics:
        - type: Resource
          resource:
            name: cpu
            target: {type: Utilization, averageUtilization: 50}
        behavior:
          scaleDown:
            stabilizationWindowSeconds: 0
            policies:
            - {type: Percent, value: 30, periodSeconds: 30}
            - {type: Pods, value: 2, periodSeconds: 30}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: least}
      spec:
        replicas: 7
        selector:
          matchLabels: {app: least}
        template:
          metadata:
            labels: {app: least}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m, memory: 100Mi}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: least}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: least}
        minReplicas: 1
        maxReplicas: 40
        metrics:
        - type: Resource
          resource:
            name: cpu
            target: {type: Utilization, averageUtilization: 50}
        behavior:
          scaleDown:
            stabilizationWindowSeconds: 0
            selectPolicy: Min
            policies:
            - {type: Percent, value: 30, periodSeconds: 15}
            - {type: Pods, value: 2, periodSeconds: 15}
  timeline:
  - {at: 9, action: load, workload: deployment/most, cpu: 40m}
  - {at: 9, action: load, workload: deployment/least, cpu: 40m}
probes:
- at: 24
  workload: deployment/most
  omit: [domains, counts, messages]
- at: 24
  workload: deployment/least
  omit: [domains, counts, messages]
- at: 39
  workload: deployment/most
  omit: [domains, counts, messages]
- at: 39
  workload: deployment/least
  omit: [domains, counts, messages]
- at: 54
  workload: deployment/most
  omit: [domains, counts, messages]
- at: 54
  workload: deployment/least
  omit: [domains, counts, messages]
- at: 69
  workload: deployment/most
  omit: [domains, counts, messages]
- at: 69
  workload: deployment/least
  omit: [domains, counts, messages]
- at: 84
  workload: deployment/most
  omit: [domains, counts, messages]
- at: 84
  workload: deployment/least
  omit: [domains, counts, messages]
runs: 2
observed:
  - {at: 24, namespace: default, workload: deployment/most, key: kubernetes.io/hostname, ready: 6, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 24, namespace: default, workload: deployment/least, key: kubernetes.io/hostname, ready: 5, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 39, namespace: default, workload: deployment/most, key: kubernetes.io/hostname, ready: 6, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 39, namespace: default, workload: deployment/least, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 54, namespace: default, workload: deployment/most, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 54, namespace: default, workload: deployment/least, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 69, namespace: default, workload: deployment/most, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 69, namespace: default, workload: deployment/least, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 84, namespace: default, workload: deployment/most, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 84, namespace: default, workload: deployment/least, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0}
