about: With no metrics an HPA keeps its bounds and leaves a target at 0 alone. A new one first acts a period after its creation.
  Two on one target only keep bounds.
scenario:
  name: hpa-bounds
  cluster:
    nodeGroups:
    - {name: node, count: 3, cpu: 16}
    objects:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: high}
      spec:
        replicas: 3
        selector:
          matchLabels: {app: high}
        template:
          metadata:
            labels: {app: high}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m, memory: 100Mi}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: high}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: high}
        minReplicas: 2
        maxReplicas: 5
        metrics:
        - type: Resource
          resource:
            name: cpu
            target: {type: Utilization, averageUtilization: 50}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: 'off'}
      spec:
        replicas: 3
        selector:
          matchLabels: {app: 'off'}
        template:
          metadata:
            labels: {app: 'off'}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m, memory: 100Mi}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: 'off'}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: 'off'}
        minReplicas: 2
        maxReplicas: 5
        metrics:
        - type: Resource
          resource:
            name: cpu
            target: {type: Utilization, averageUtilization: 50}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: late}
      spec:
        replicas: 1
        selector:
          matchLabels: {app: late}
        template:
          metadata:
            labels: {app: late}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m, memory: 100Mi}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: shared}
      spec:
        replicas: 2
        selector:
          matchLabels: {app: shared}
        template:
          metadata:
            labels: {app: shared}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m, memory: 100Mi}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: shared}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shared}
        minReplicas: 1
        maxReplicas: 40
        metrics:
        - type: Resource
          resource:
            name: cpu
            target: {type: Utilization, averageUtilization: 50}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: second}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shared}
        minReplicas: 1
        maxReplicas: 40
        metrics:
        - type: Resource
          resource:
            name: cpu
            target: {type: Utilization, averageUtilization: 50}
  timeline:
  - {at: 5, action: scale, workload: deployment/high, replicas: 9}
  - {at: 5, action: scale, workload: deployment/off, replicas: 0}
  - {at: 5, action: load, workload: deployment/shared, cpu: 1}
  - at: 22
    action: apply
    objects:
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: late}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: late}
        minReplicas: 3
        maxReplicas: 5
        metrics:
        - type: Resource
          resource:
            name: cpu
            target: {type: Utilization, averageUtilization: 50}
probes:
- at: 11
  workload: deployment/high
  omit: [domains, counts, messages]
- at: 11
  workload: deployment/off
  omit: [domains, counts, messages]
- at: 11
  workload: deployment/late
  omit: [domains, counts, messages]
- at: 11
  workload: deployment/shared
  omit: [domains, counts, messages]
- at: 23
  workload: deployment/high
  omit: [domains, counts, messages]
- at: 23
  workload: deployment/off
  omit: [domains, counts, messages]
- at: 23
  workload: deployment/late
  omit: [domains, counts, messages]
- at: 23
  workload: deployment/shared
  omit: [domains, counts, messages]
- at: 31
  workload: deployment/high
  omit: [domains, counts, messages]
- at: 31
  workload: deployment/off
  omit: [domains, counts, messages]
- at: 31
  workload: deployment/late
  omit: [domains, counts, messages]
- at: 31
  workload: deployment/shared
  omit: [domains, counts, messages]
- at: 44
  workload: deployment/high
  omit: [domains, counts, messages]
- at: 44
  workload: deployment/off
  omit: [domains, counts, messages]
- at: 44
  workload: deployment/late
  omit: [domains, counts, messages]
- at: 44
  workload: deployment/shared
  omit: [domains, counts, messages]
runs: 2
observed:
  - {at: 11, namespace: default, workload: deployment/high, key: kubernetes.io/hostname, ready: 9, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 11, namespace: default, workload: deployment/off, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 11, namespace: default, workload: deployment/late, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 11, namespace: default, workload: deployment/shared, key: kubernetes.io/hostname, ready: 2, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 23, namespace: default, workload: deployment/high, key: kubernetes.io/hostname, ready: 5, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 23, namespace: default, workload: deployment/off, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 23, namespace: default, workload: deployment/late, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 23, namespace: default, workload: deployment/shared, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 31, namespace: default, workload: deployment/high, key: kubernetes.io/hostname, ready: 5, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 31, namespace: default, workload: deployment/off, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 31, namespace: default, workload: deployment/late, key: kubernetes.io/hostname, ready: 1, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 31, namespace: default, workload: deployment/shared, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 44, namespace: default, workload: deployment/high, key: kubernetes.io/hostname, ready: 5, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 44, namespace: default, workload: deployment/off, key: kubernetes.io/hostname, ready: 0, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 44, namespace: default, workload: deployment/late, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 44, namespace: default, workload: deployment/shared, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, unlabelled: 0}
