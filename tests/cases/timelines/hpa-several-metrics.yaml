about: The largest proposal wins. While one metric cannot be had, or a container lacks the request, the others can only raise
  the count.
scenario:
  name: hpa-several-metrics
  cluster:
    nodeGroups:
    - {name: node, count: 3, cpu: 16}
    objects:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: both}
      spec:
        replicas: 4
        selector:
          matchLabels: {app: both}
        template:
          metadata:
            labels: {app: both}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m, memory: 100Mi}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: both}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: both}
        minReplicas: 1
        maxReplicas: 40
        metrics:
        - type: Resource
          resource:
            name: cpu
            target: {type: Utilization, averageUtilization: 50}
        - type: Resource
          resource:
            name: memory
            target: {type: Utilization, averageUtilization: 50}
        behavior:
          scaleDown: {stabilizationWindowSeconds: 0}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: blind-up}
      spec:
        replicas: 4
        selector:
          matchLabels: {app: blind-up}
        template:
          metadata:
            labels: {app: blind-up}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m, memory: 100Mi}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: blind-up}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: blind-up}
        minReplicas: 1
        maxReplicas: 40
        metrics:
        - type: Resource
          resource:
            name: cpu
            target: {type: Utilization, averageUtilization: 50}
        - type: External
          external:
            metric: {name: absent}
            target: {type: AverageValue, averageValue: '10'}
        behavior:
          scaleDown: {stabilizationWindowSeconds: 0}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: blind-down}
      spec:
        replicas: 4
        selector:
          matchLabels: {app: blind-down}
        template:
          metadata:
            labels: {app: blind-down}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m, memory: 100Mi}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: blind-down}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: blind-down}
        minReplicas: 1
        maxReplicas: 40
        metrics:
        - type: Resource
          resource:
            name: cpu
            target: {type: Utilization, averageUtilization: 50}
        - type: External
          external:
            metric: {name: absent}
            target: {type: AverageValue, averageValue: '10'}
        behavior:
          scaleDown: {stabilizationWindowSeconds: 0}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: no-request}
      spec:
        replicas: 4
        selector:
          matchLabels: {app: no-request}
        template:
          metadata:
            labels: {app: no-request}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m}
            - {name: proxy, image: 'app:1'}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: no-request}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: no-request}
        minReplicas: 1
        maxReplicas: 40
        metrics:
        - type: Resource
          resource:
            name: cpu
            target: {type: Utilization, averageUtilization: 50}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: container}
      spec:
        replicas: 4
        selector:
          matchLabels: {app: container}
        template:
          metadata:
            labels: {app: container}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m}
            - {name: proxy, image: 'app:1'}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: container}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: container}
        minReplicas: 1
        maxReplicas: 40
        metrics:
        - type: ContainerResource
          containerResource:
            name: cpu
            container: main
            target: {type: Utilization, averageUtilization: 50}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: summed}
      spec:
        replicas: 4
        selector:
          matchLabels: {app: summed}
        template:
          metadata:
            labels: {app: summed}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m}
            - name: proxy
              image: app:1
              resources:
                requests: {cpu: 100m}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: summed}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: summed}
        minReplicas: 1
        maxReplicas: 40
        metrics:
        - type: Resource
          resource:
            name: cpu
            target: {type: Utilization, averageUtilization: 50}
  timeline:
  - {at: 5, action: load, workload: deployment/both, cpu: 100m, memory: 300Mi}
  - {at: 5, action: load, workload: deployment/blind-up, cpu: 300m}
  - {at: 5, action: load, workload: deployment/blind-down, cpu: 50m}
  - {at: 5, action: load, workload: deployment/no-request, cpu: 1}
  - {at: 5, action: load, workload: deployment/container, cpu: 350m}
  - {at: 5, action: load, workload: deployment/summed, cpu: 600m}
  - {at: 26, action: load, workload: deployment/both, memory: 150Mi}
probes:
- at: 23
  workload: deployment/both
  omit: [domains, counts, messages]
- at: 23
  workload: deployment/blind-up
  omit: [domains, counts, messages]
- at: 23
  workload: deployment/blind-down
  omit: [domains, counts, messages]
- at: 23
  workload: deployment/no-request
  omit: [domains, counts, messages]
- at: 23
  workload: deployment/container
  omit: [domains, counts, messages]
- at: 23
  workload: deployment/summed
  omit: [domains, counts, messages]
- at: 38
  workload: deployment/both
  omit: [domains, counts, messages]
- at: 38
  workload: deployment/blind-up
  omit: [domains, counts, messages]
- at: 38
  workload: deployment/blind-down
  omit: [domains, counts, messages]
- at: 38
  workload: deployment/no-request
  omit: [domains, counts, messages]
- at: 38
  workload: deployment/container
  omit: [domains, counts, messages]
- at: 38
  workload: deployment/summed
  omit: [domains, counts, messages]
runs: 2
observed:
  - {at: 23, namespace: default, workload: deployment/both, key: kubernetes.io/hostname, ready: 6, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 23, namespace: default, workload: deployment/blind-up, key: kubernetes.io/hostname, ready: 6, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 23, namespace: default, workload: deployment/blind-down, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 23, namespace: default, workload: deployment/no-request, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 23, namespace: default, workload: deployment/container, key: kubernetes.io/hostname, ready: 8, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 23, namespace: default, workload: deployment/summed, key: kubernetes.io/hostname, ready: 6, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 38, namespace: default, workload: deployment/both, key: kubernetes.io/hostname, ready: 3, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 38, namespace: default, workload: deployment/blind-up, key: kubernetes.io/hostname, ready: 6, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 38, namespace: default, workload: deployment/blind-down, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 38, namespace: default, workload: deployment/no-request, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 38, namespace: default, workload: deployment/container, key: kubernetes.io/hostname, ready: 8, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 38, namespace: default, workload: deployment/summed, key: kubernetes.io/hostname, ready: 6, pending: 0, terminating: 0, unlabelled: 0}
