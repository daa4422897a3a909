about: Going up, a policy counts from the start of its period, a percentage rounds up, Min takes the smaller change, and a
  window delays.
scenario:
  name: hpa-scale-up-policies
  cluster:
    nodeGroups:
    - {name: node, count: 3, cpu: 16}
    objects:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: pods}
      spec:
        replicas: 1
        selector:
          matchLabels: {app: pods}
        template:
          metadata:
            labels: {app: pods}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m, memory: 100Mi}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: pods}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: pods}
        minReplicas: 1
        maxReplicas: 6
        metrics:
        - type: Resource
          resource:
            name: cpu
            target: {type: Utilization, averageUtilization: 50}
        behavior:
          scaleUp:
            policies:
            - {type: Pods, value: 2, periodSeconds: 30}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: least}
      spec:
        replicas: 1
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
        maxReplicas: 8
        metrics:
        - type: Resource
          resource:
            name: cpu
            target: {type: Utilization, averageUtilization: 50}
        behavior:
          scaleUp:
            selectPolicy: Min
            policies:
            - {type: Percent, value: 50, periodSeconds: 15}
            - {type: Pods, value: 2, periodSeconds: 15}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: slow}
      spec:
        replicas: 1
        selector:
          matchLabels: {app: slow}
        template:
          metadata:
            labels: {app: slow}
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
        behavior:
          scaleUp: {stabilizationWindowSeconds: 45}
  timeline:
  - {at: 7, action: load, workload: deployment/pods, cpu: 1}
  - {at: 7, action: load, workload: deployment/least, cpu: 1}
  - {at: 7, action: load, workload: deployment/slow, cpu: 150m}
probes:
- at: 24
  workload: deployment/pods
  omit: [domains, counts, messages]
- at: 24
  workload: deployment/least
  omit: [domains, counts, messages]
- at: 24
  workload: deployment/slow
  omit: [domains, counts, messages]
- at: 39
  workload: deployment/pods
  omit: [domains, counts, messages]
- at: 39
  workload: deployment/least
  omit: [domains, counts, messages]
- at: 39
  workload: deployment/slow
  omit: [domains, counts, messages]
- at: 54
  workload: deployment/pods
  omit: [domains, counts, messages]
- at: 54
  workload: deployment/least
  omit: [domains, counts, messages]
- at: 54
  workload: deployment/slow
  omit: [domains, counts, messages]
- at: 69
  workload: deployment/pods
  omit: [domains, counts, messages]
- at: 69
  workload: deployment/least
  omit: [domains, counts, messages]
- at: 69
  workload: deployment/slow
  omit: [domains, counts, messages]
- at: 84
  workload: deployment/pods
  omit: [domains, counts, messages]
- at: 84
  workload: deployment/least
  omit: [domains, counts, messages]
- at: 84
  workload: deployment/slow
  omit: [domains, counts, messages]
runs: 2
observed:
  - {at: 24, namespace: default, workload: deployment/pods, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 24, namespace: default, workload: deployment/least, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 24, namespace: default, workload: deployment/slow, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 39, namespace: default, workload: deployment/pods, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 39, namespace: default, workload: deployment/least, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 39, namespace: default, workload: deployment/slow, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 54, namespace: default, workload: deployment/pods, key: kubernetes.io/hostname, ready: 5, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 54, namespace: default, workload: deployment/least, key: kubernetes.io/hostname, ready: 5, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 54, namespace: default, workload: deployment/slow, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 69, namespace: default, workload: deployment/pods, key: kubernetes.io/hostname, ready: 5, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 69, namespace: default, workload: deployment/least, key: kubernetes.io/hostname, ready: 7, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 69, namespace: default, workload: deployment/slow, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 84, namespace: default, workload: deployment/pods, key: kubernetes.io/hostname, ready: 6, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 84, namespace: default, workload: deployment/least, key: kubernetes.io/hostname, ready: 8, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 84, namespace: default, workload: deployment/slow, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, unlabelled: 0}
