about: A count holds until the last higher proposal has left the window, and a peak inside the window starts it anew.
scenario:
  name: hpa-scale-down-window
  cluster:
    nodeGroups:
    - {name: node, count: 3, cpu: 16}
    objects:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: calm}
      spec:
        replicas: 8
        selector:
          matchLabels: {app: calm}
        template:
          metadata:
            labels: {app: calm}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m, memory: 100Mi}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: calm}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: calm}
        minReplicas: 1
        maxReplicas: 40
        metrics:
        - type: Resource
          resource:
            name: cpu
            target: {type: Utilization, averageUtilization: 50}
        behavior:
          scaleDown: {stabilizationWindowSeconds: 45}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: peaky}
      spec:
        replicas: 8
        selector:
          matchLabels: {app: peaky}
        template:
          metadata:
            labels: {app: peaky}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m, memory: 100Mi}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: peaky}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: peaky}
        minReplicas: 1
        maxReplicas: 40
        metrics:
        - type: Resource
          resource:
            name: cpu
            target: {type: Utilization, averageUtilization: 50}
        behavior:
          scaleDown: {stabilizationWindowSeconds: 45}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: kept}
      spec:
        replicas: 8
        selector:
          matchLabels: {app: kept}
        template:
          metadata:
            labels: {app: kept}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m, memory: 100Mi}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: kept}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: kept}
        minReplicas: 1
        maxReplicas: 40
        metrics:
        - type: Resource
          resource:
            name: cpu
            target: {type: Utilization, averageUtilization: 50}
        behavior:
          scaleDown: {selectPolicy: Disabled, stabilizationWindowSeconds: 0}
  timeline:
  - {at: 5, action: load, workload: deployment/calm, cpu: 400m}
  - {at: 5, action: load, workload: deployment/peaky, cpu: 400m}
  - {at: 5, action: load, workload: deployment/kept, cpu: 100m}
  - {at: 20, action: load, workload: deployment/calm, factor: 0.25}
  - {at: 20, action: load, workload: deployment/peaky, cpu: 100m}
  - {at: 35, action: load, workload: deployment/peaky, cpu: 300m}
  - {at: 50, action: load, workload: deployment/peaky, cpu: 100m}
probes:
- at: 53
  workload: deployment/calm
  omit: [domains, counts, messages]
- at: 53
  workload: deployment/peaky
  omit: [domains, counts, messages]
- at: 53
  workload: deployment/kept
  omit: [domains, counts, messages]
- at: 68
  workload: deployment/calm
  omit: [domains, counts, messages]
- at: 68
  workload: deployment/peaky
  omit: [domains, counts, messages]
- at: 68
  workload: deployment/kept
  omit: [domains, counts, messages]
- at: 83
  workload: deployment/calm
  omit: [domains, counts, messages]
- at: 83
  workload: deployment/peaky
  omit: [domains, counts, messages]
- at: 83
  workload: deployment/kept
  omit: [domains, counts, messages]
- at: 98
  workload: deployment/calm
  omit: [domains, counts, messages]
- at: 98
  workload: deployment/peaky
  omit: [domains, counts, messages]
- at: 98
  workload: deployment/kept
  omit: [domains, counts, messages]
runs: 2
observed:
  - {at: 53, namespace: default, workload: deployment/calm, key: kubernetes.io/hostname, ready: 8, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 53, namespace: default, workload: deployment/peaky, key: kubernetes.io/hostname, ready: 8, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 53, namespace: default, workload: deployment/kept, key: kubernetes.io/hostname, ready: 8, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 68, namespace: default, workload: deployment/calm, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 68, namespace: default, workload: deployment/peaky, key: kubernetes.io/hostname, ready: 7, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 68, namespace: default, workload: deployment/kept, key: kubernetes.io/hostname, ready: 8, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 83, namespace: default, workload: deployment/calm, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 83, namespace: default, workload: deployment/peaky, key: kubernetes.io/hostname, ready: 7, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 83, namespace: default, workload: deployment/kept, key: kubernetes.io/hostname, ready: 8, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 98, namespace: default, workload: deployment/calm, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 98, namespace: default, workload: deployment/peaky, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 98, namespace: default, workload: deployment/kept, key: kubernetes.io/hostname, ready: 8, pending: 0, terminating: 0, unlabelled: 0}
