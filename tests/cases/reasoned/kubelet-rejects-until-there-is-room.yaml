about: A ReplicaSet's rejected pod is made again as soon as it fits, and a DaemonSet's when its back-off ends.
scenario:
  name: kubelet-rejects-until-there-is-room
  cluster:
    nodeGroups:
    - {name: worker, count: 1, cpu: 1}
    - name: win
      count: 1
      labels: {kubernetes.io/os: windows}
    objects:
    - apiVersion: v1
      kind: Pod
      metadata: {name: big}
      spec:
        containers:
        - name: main
          image: app:1
          resources:
            requests: {cpu: '1'}
        nodeName: worker-0
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        replicas: 2
        selector:
          matchLabels: {app: web}
        template:
          metadata:
            labels: {app: web}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 300m}
            nodeName: worker-0
    - apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: agent}
      spec:
        selector:
          matchLabels: {app: agent}
        template:
          metadata:
            labels: {app: agent}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 100m}
            nodeName: worker-0
    - apiVersion: apps/v1
      kind: Deployment
      metadata: {name: linux}
      spec:
        replicas: 1
        selector:
          matchLabels: {app: linux}
        template:
          metadata:
            labels: {app: linux}
          spec:
            containers:
            - name: main
              image: app:1
              resources:
                requests: {cpu: 200m}
            os: {name: linux}
  timeline:
  - {at: 70, action: delete, kind: Pod, name: big}
  - {at: 150, action: cordon, node: win-0}
observed:
  - {at: 60, namespace: default, workload: deployment/web, key: kubernetes.io/hostname, ready: 0}
  - {at: 80, namespace: default, workload: deployment/web, key: kubernetes.io/hostname, ready: 2}
  - {at: 110, namespace: default, workload: daemonset/agent, key: kubernetes.io/hostname, ready: 0}
  - {at: 140, namespace: default, workload: daemonset/agent, key: kubernetes.io/hostname, ready: 1}
  - {at: 140, namespace: default, workload: deployment/linux, key: kubernetes.io/hostname, ready: 0}
  - {at: 160, namespace: default, workload: deployment/linux, key: kubernetes.io/hostname, ready: 1}
