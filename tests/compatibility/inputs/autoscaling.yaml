# At the cut a scale-down waits for its window, and a schedule is about to end.
name: autoscaling
start: "2026-01-05T08:57:00Z"
cluster:
  nodeGroups: [{name: node, count: 2}]
  objects:
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 1
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}}
          spec: {containers: [{name: main, image: "app:1", resources: {requests: {cpu: 100m}}}]}
    - apiVersion: keda.sh/v1alpha1
      kind: ScaledObject
      metadata: {name: web}
      spec:
        scaleTargetRef: {name: web}
        triggers:
          - {type: cpu, metricType: Utilization, metadata: {value: "50"}}
          - {type: cron, metadata: {timezone: UTC, start: "0 8 * * *", end: "0 9 * * *", desiredReplicas: "2"}}
timeline:
  - {at: 10, action: load, workload: deployment/web, cpu: 200m}
  - {at: 100, action: load, workload: deployment/web, factor: 0.25}
