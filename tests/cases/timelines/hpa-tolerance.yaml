about: Use within a tenth of the target moves nothing, also at exactly a tenth; utilization is a whole percentage, rounded
  down.
scenario:
  name: hpa-tolerance
  cluster:
    nodeGroups:
    - {name: node, count: 3, cpu: 16}
    objects:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: edge}
      spec:
        replicas: 10
        selector:
          matchLabels: {app: edge}
        template:
          metadata:
            labels: {app: edge}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m, memory: 100Mi}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: edge}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: edge}
        minReplicas: 1
        maxReplicas: 40
        metrics:
        - type: Resource
          resource:
            name: cpu
            target: {type: Utilization, averageUtilization: 50}
        behavior:
          scaleDown: {stabilizationWindowSeconds: 0}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: rounded}
      spec:
        replicas: 10
        selector:
          matchLabels: {app: rounded}
        template:
          metadata:
            labels: {app: rounded}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m, memory: 100Mi}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: rounded}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: rounded}
        minReplicas: 1
        maxReplicas: 40
        metrics:
        - type: Resource
          resource:
            name: cpu
            target: {type: Utilization, averageUtilization: 50}
        behavior:
          scaleDown: {stabilizationWindowSeconds: 0}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: above}
      spec:
        replicas: 10
        selector:
          matchLabels: {app: above}
        template:
          metadata:
            labels: {app: above}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m, memory: 100Mi}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: above}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: above}
        minReplicas: 1
        maxReplicas: 40
        metrics:
        - type: Resource
          resource:
            name: cpu
            target: {type: Utilization, averageUtilization: 50}
        behavior:
          scaleDown: {stabilizationWindowSeconds: 0}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: low-edge}
      spec:
        replicas: 10
        selector:
          matchLabels: {app: low-edge}
        template:
          metadata:
            labels: {app: low-edge}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m, memory: 100Mi}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: low-edge}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: low-edge}
        minReplicas: 1
        maxReplicas: 40
        metrics:
        - type: Resource
          resource:
            name: cpu
            target: {type: Utilization, averageUtilization: 50}
        behavior:
          scaleDown: {stabilizationWindowSeconds: 0}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: below}
      spec:
        replicas: 10
        selector:
          matchLabels: {app: below}
        template:
          metadata:
            labels: {app: below}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m, memory: 100Mi}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: below}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: below}
        minReplicas: 1
        maxReplicas: 40
        metrics:
        - type: Resource
          resource:
            name: cpu
            target: {type: Utilization, averageUtilization: 50}
        behavior:
          scaleDown: {stabilizationWindowSeconds: 0}
  timeline:
  - {at: 5, action: load, workload: deployment/edge, cpu: 550m}
  - {at: 5, action: load, workload: deployment/rounded, cpu: 554m}
  - {at: 5, action: load, workload: deployment/above, cpu: 560m}
  - {at: 5, action: load, workload: deployment/low-edge, cpu: 450m}
  - {at: 5, action: load, workload: deployment/below, cpu: 440m}
probes:
- at: 23
  workload: deployment/edge
  omit: [domains, counts, messages]
- at: 23
  workload: deployment/rounded
  omit: [domains, counts, messages]
- at: 23
  workload: deployment/above
  omit: [domains, counts, messages]
- at: 23
  workload: deployment/low-edge
  omit: [domains, counts, messages]
- at: 23
  workload: deployment/below
  omit: [domains, counts, messages]
- at: 38
  workload: deployment/edge
  omit: [domains, counts, messages]
- at: 38
  workload: deployment/rounded
  omit: [domains, counts, messages]
- at: 38
  workload: deployment/above
  omit: [domains, counts, messages]
- at: 38
  workload: deployment/low-edge
  omit: [domains, counts, messages]
- at: 38
  workload: deployment/below
  omit: [domains, counts, messages]
runs: 2
observed:
  - {at: 23, namespace: default, workload: deployment/edge, key: kubernetes.io/hostname, ready: 10, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 23, namespace: default, workload: deployment/rounded, key: kubernetes.io/hostname, ready: 10, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 23, namespace: default, workload: deployment/above, key: kubernetes.io/hostname, ready: 12, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 23, namespace: default, workload: deployment/low-edge, key: kubernetes.io/hostname, ready: 10, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 23, namespace: default, workload: deployment/below, key: kubernetes.io/hostname, ready: 9, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 38, namespace: default, workload: deployment/edge, key: kubernetes.io/hostname, ready: 10, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 38, namespace: default, workload: deployment/rounded, key: kubernetes.io/hostname, ready: 10, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 38, namespace: default, workload: deployment/above, key: kubernetes.io/hostname, ready: 12, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 38, namespace: default, workload: deployment/low-edge, key: kubernetes.io/hostname, ready: 10, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 38, namespace: default, workload: deployment/below, key: kubernetes.io/hostname, ready: 9, pending: 0, terminating: 0, unlabelled: 0}
