# At the cut pods are Pending for four reasons, and only a later event wakes each. A preemptor waits for its victims.
name: queue
settings: {podShutdown: 60}
cluster:
  nodeGroups:
    - {name: plain, count: 1, labels: {pool: plain}}
    - {name: tainted, count: 1, labels: {pool: tainted}, taints: ["reserved:NoSchedule"]}
    - {name: gold, count: 1, labels: {pool: gold, tier: gold}}
    - {name: spare, count: 1, labels: {pool: spare}}
  objects:
    - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1000}
    - {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: low}, value: -5}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: wants-label}
      spec:
        replicas: 2
        selector: {matchLabels: {app: wants-label}}
        template:
          metadata: {labels: {app: wants-label}}
          spec: {containers: &small [{name: main, image: "app:1"}], nodeSelector: {disk: ssd}}
    - apiVersion: v1
      kind: Pod
      metadata: {name: wants-no-taint, labels: {app: leader}}
      spec: {containers: *small, nodeSelector: {pool: tainted}}
    - apiVersion: v1
      kind: Pod
      metadata: {name: wants-leader}
      spec:
        containers: *small
        affinity:
          podAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: leader}}}
    - apiVersion: v1
      kind: Pod
      metadata: {name: hog}
      spec: {containers: &large [{name: main, image: "app:1", resources: {requests: {cpu: "3"}}}], nodeName: plain-0}
    - apiVersion: v1
      kind: Pod
      metadata: {name: wants-room}
      spec: {containers: *large, nodeSelector: {pool: plain}}
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: victim}
      spec:
        replicas: 2
        selector: {matchLabels: {app: victim}}
        template:
          metadata: {labels: {app: victim}}
          spec:
            containers: [{name: main, image: "app:1", resources: {requests: {cpu: "2"}}}]
            nodeSelector: {pool: gold}
            terminationGracePeriodSeconds: 60
    - apiVersion: v1
      kind: Pod
      metadata: {name: bystander}
      spec: {containers: *large, nodeName: spare-0, priorityClassName: low}
timeline:
  - at: 100
    action: apply
    objects:
      - apiVersion: v1
        kind: Pod
        metadata: {name: preemptor}
        spec: {containers: *large, nodeSelector: {tier: gold}, priorityClassName: high}
  # This offers a cheaper victim. The bystander lives only if the preemptor knows that its first victims are leaving.
  - {at: 130, action: label, node: spare-0, labels: {tier: gold}}
  - {at: 140, action: label, node: plain-0, labels: {disk: ssd}}
  - {at: 170, action: taint, node: tainted-0, remove: [reserved]}
  - {at: 200, action: delete, kind: Pod, name: hog}
expect:
  - {workload: deployment/wants-label, at: 150, serving: {min: 2}}
  - {workload: deployment/victim, at: 110, pending: {max: 0}}
