about: Average values of a resource, of a pod metric and of an external one settle. An external Value grows with each sync.
scenario:
  name: hpa-metric-types
  cluster:
    nodeGroups:
    - {name: node, count: 3, cpu: 16}
    objects:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: average}
      spec:
        replicas: 2
        selector:
          matchLabels: {app: average}
        template:
          metadata:
            labels: {app: average}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m, memory: 100Mi}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: average}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: average}
        minReplicas: 1
        maxReplicas: 40
        metrics:
        - type: Resource
          resource:
            name: cpu
            target: {type: AverageValue, averageValue: 200m}
        behavior:
          scaleUp: {}
          scaleDown: {stabilizationWindowSeconds: 0}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: pods}
      spec:
        replicas: 2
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
        maxReplicas: 40
        metrics:
        - type: Pods
          pods:
            metric: {name: requests}
            target: {type: AverageValue, averageValue: '10'}
        behavior:
          scaleDown: {stabilizationWindowSeconds: 0}
    - apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: queue}
      spec:
        replicas: 2
        selector:
          matchLabels: {app: queue}
        podManagementPolicy: Parallel
        template:
          metadata:
            labels: {app: queue}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m, memory: 100Mi}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: queue}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: StatefulSet, name: queue}
        minReplicas: 1
        maxReplicas: 40
        metrics:
        - type: External
          external:
            metric: {name: lag}
            target: {type: AverageValue, averageValue: '30'}
        behavior:
          scaleDown: {stabilizationWindowSeconds: 0}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: value}
      spec:
        replicas: 2
        selector:
          matchLabels: {app: value}
        template:
          metadata:
            labels: {app: value}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m, memory: 100Mi}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: value}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: value}
        minReplicas: 1
        maxReplicas: 10
        metrics:
        - type: External
          external:
            metric: {name: latency}
            target: {type: Value, value: '100'}
        behavior:
          scaleDown: {stabilizationWindowSeconds: 0}
  timeline:
  - {at: 5, action: load, workload: deployment/average, cpu: 900m}
  - at: 5
    action: load
    workload: deployment/pods
    metrics: {requests: 55}
  - at: 5
    action: load
    workload: statefulset/queue
    metrics: {lag: 100}
  - at: 5
    action: load
    workload: deployment/value
    metrics: {latency: 150}
  - {at: 41, action: load, workload: deployment/average, factor: 0.5}
  - {at: 41, action: load, workload: deployment/pods, factor: 0.5}
  - at: 41
    action: load
    workload: statefulset/queue
    metrics: {lag: 0}
probes:
- at: 23
  workload: deployment/average
  omit: [domains, counts, messages]
- at: 23
  workload: deployment/pods
  omit: [domains, counts, messages]
- at: 23
  workload: statefulset/queue
  omit: [domains, counts, messages]
- at: 23
  workload: deployment/value
  omit: [domains, counts, messages]
- at: 38
  workload: deployment/average
  omit: [domains, counts, messages]
- at: 38
  workload: deployment/pods
  omit: [domains, counts, messages]
- at: 38
  workload: statefulset/queue
  omit: [domains, counts, messages]
- at: 38
  workload: deployment/value
  omit: [domains, counts, messages]
- at: 53
  workload: deployment/average
  omit: [domains, counts, messages]
- at: 53
  workload: deployment/pods
  omit: [domains, counts, messages]
- at: 53
  workload: statefulset/queue
  omit: [domains, counts, messages]
- at: 53
  workload: deployment/value
  omit: [domains, counts, messages]
runs: 2
observed:
  - {at: 23, namespace: default, workload: deployment/average, key: kubernetes.io/hostname, ready: 5, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 23, namespace: default, workload: deployment/pods, key: kubernetes.io/hostname, ready: 6, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 23, namespace: default, workload: statefulset/queue, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 23, namespace: default, workload: deployment/value, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 38, namespace: default, workload: deployment/average, key: kubernetes.io/hostname, ready: 5, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 38, namespace: default, workload: deployment/pods, key: kubernetes.io/hostname, ready: 6, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 38, namespace: default, workload: statefulset/queue, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 38, namespace: default, workload: deployment/value, key: kubernetes.io/hostname, ready: 5, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 53, namespace: default, workload: deployment/average, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 53, namespace: default, workload: deployment/pods, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 53, namespace: default, workload: statefulset/queue, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 53, namespace: default, workload: deployment/value, key: kubernetes.io/hostname, ready: 8, pending: 0, terminating: 0, unlabelled: 0}
