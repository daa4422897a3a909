about: A dead zone's pods have no metrics. They count as idle going up and as full going down, so only more load adds pods.
scenario:
  name: hpa-in-a-zone-outage
  cluster:
    nodeGroups:
    - name: node
      count: 3
      zones: [a, b, c]
    objects:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: steady}
      spec:
        replicas: 6
        selector:
          matchLabels: {app: steady}
        template:
          metadata:
            labels: {app: steady}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m, memory: 100Mi}
            topologySpreadConstraints:
            - maxSkew: 1
              topologyKey: topology.kubernetes.io/zone
              whenUnsatisfiable: DoNotSchedule
              nodeTaintsPolicy: Honor
              labelSelector:
                matchLabels: {app: steady}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: steady}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: steady}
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
      metadata: {name: busier}
      spec:
        replicas: 6
        selector:
          matchLabels: {app: busier}
        template:
          metadata:
            labels: {app: busier}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m, memory: 100Mi}
            topologySpreadConstraints:
            - maxSkew: 1
              topologyKey: topology.kubernetes.io/zone
              whenUnsatisfiable: DoNotSchedule
              nodeTaintsPolicy: Honor
              labelSelector:
                matchLabels: {app: busier}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: busier}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: busier}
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
      metadata: {name: quieter}
      spec:
        replicas: 6
        selector:
          matchLabels: {app: quieter}
        template:
          metadata:
            labels: {app: quieter}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m, memory: 100Mi}
            topologySpreadConstraints:
            - maxSkew: 1
              topologyKey: topology.kubernetes.io/zone
              whenUnsatisfiable: DoNotSchedule
              nodeTaintsPolicy: Honor
              labelSelector:
                matchLabels: {app: quieter}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: quieter}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: quieter}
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
      metadata: {name: value}
      spec:
        replicas: 6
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
            topologySpreadConstraints:
            - maxSkew: 1
              topologyKey: topology.kubernetes.io/zone
              whenUnsatisfiable: DoNotSchedule
              nodeTaintsPolicy: Honor
              labelSelector:
                matchLabels: {app: value}
    - apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: value}
      spec:
        scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: value}
        minReplicas: 1
        maxReplicas: 40
        metrics:
        - type: External
          external:
            metric: {name: latency}
            target: {type: Value, value: '100'}
        behavior:
          scaleDown: {stabilizationWindowSeconds: 0}
  timeline:
  - {at: 3, action: load, workload: deployment/steady, cpu: 300m}
  - {at: 3, action: load, workload: deployment/busier, cpu: 300m}
  - {at: 3, action: load, workload: deployment/quieter, cpu: 300m}
  - at: 3
    action: load
    workload: deployment/value
    metrics: {latency: 100}
  - {at: 8, action: fail, zone: a}
  - {at: 80, action: load, workload: deployment/busier, cpu: 450m}
  - {at: 80, action: load, workload: deployment/quieter, cpu: 80m}
  - at: 80
    action: load
    workload: deployment/value
    metrics: {latency: 175}
probes:
- at: 23
  workload: deployment/steady
  omit: [domains, counts, messages]
- at: 23
  workload: deployment/busier
  omit: [domains, counts, messages]
- at: 23
  workload: deployment/quieter
  omit: [domains, counts, messages]
- at: 23
  workload: deployment/value
  omit: [domains, counts, messages]
- at: 84
  workload: deployment/steady
  omit: [domains, counts, messages]
- at: 84
  workload: deployment/busier
  omit: [domains, counts, messages]
- at: 84
  workload: deployment/quieter
  omit: [domains, counts, messages]
- at: 84
  workload: deployment/value
  omit: [domains, counts, messages]
- at: 98
  workload: deployment/steady
  omit: [domains, counts, messages]
- at: 98
  workload: deployment/busier
  omit: [domains, counts, messages]
- at: 98
  workload: deployment/quieter
  omit: [domains, counts, messages]
- at: 98
  workload: deployment/value
  omit: [domains, counts, messages]
runs: 2
observed:
  - {at: 23, namespace: default, workload: deployment/steady, key: kubernetes.io/hostname, ready: 6, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 23, namespace: default, workload: deployment/busier, key: kubernetes.io/hostname, ready: 6, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 23, namespace: default, workload: deployment/quieter, key: kubernetes.io/hostname, ready: 6, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 23, namespace: default, workload: deployment/value, key: kubernetes.io/hostname, ready: 6, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 84, namespace: default, workload: deployment/steady, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 84, namespace: default, workload: deployment/busier, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 84, namespace: default, workload: deployment/quieter, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 84, namespace: default, workload: deployment/value, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 98, namespace: default, workload: deployment/steady, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 98, namespace: default, workload: deployment/busier, key: kubernetes.io/hostname, ready: 7, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 98, namespace: default, workload: deployment/quieter, key: kubernetes.io/hostname, ready: 4, pending: 0, terminating: 0, unlabelled: 0}
  - {at: 98, namespace: default, workload: deployment/value, key: kubernetes.io/hostname, ready: 5, pending: 0, terminating: 0, unlabelled: 0}
