# Manifests with text that may be secret. After the cut they are applied unchanged and labelled, and no pod may go.
name: manifests
settings: {podStartup: 10}
cluster:
  nodeGroups: [{name: node, count: 3, zones: [a, b, c]}]
  objects: &objects
    - {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: disk.example.com}, spec: {attachRequired: true}}
    - apiVersion: storage.k8s.io/v1
      kind: StorageClass
      metadata: {name: fast}
      provisioner: disk.example.com
      volumeBindingMode: WaitForFirstConsumer
      parameters: {type: ssd, restuserkey: example-storage-key}
    - apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: web
        annotations: &annotations {example.com/dashboard: "https://viewer:example-url-password@example.com/d?token=abc"}
      spec:
        replicas: 3
        selector: {matchLabels: {app: web}}
        template:
          metadata: {labels: {app: web}, annotations: *annotations}
          spec: &pod
            initContainers: [{name: migrate, image: "app:1", command: [migrate, --password=example-init-password]}]
            containers:
              - name: main
                image: "app:1"
                command: [serve, --key=example-command-key]
                args: [--database, "postgres://app:example-argument-password@db/app"]
                env: [{name: TOKEN, value: example-environment-token}]
                resources: {requests: {cpu: 100m, memory: 128Mi}}
                readinessProbe: {exec: {command: [check, --password, example-probe-password]}}
                lifecycle: {preStop: {exec: {command: [sh, -c, "leave --token example-hook-token"]}}}
              - name: proxy
                image: "proxy:1"
                lifecycle: {preStop: {exec: {command: [sleep, "5"]}}}
    - apiVersion: apps/v1
      kind: StatefulSet
      metadata: {name: db, annotations: *annotations}
      spec:
        replicas: 2
        serviceName: db
        selector: {matchLabels: {app: db}}
        template: {metadata: {labels: {app: db}, annotations: *annotations}, spec: *pod}
        volumeClaimTemplates:
          - metadata: {name: data}
            spec: {storageClassName: fast, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
    - apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: agent, annotations: *annotations}
      spec:
        selector: {matchLabels: {app: agent}}
        template: {metadata: {labels: {app: agent}, annotations: *annotations}, spec: *pod}
timeline:
  - {at: 140, action: patch, kind: Deployment, name: web, patch: &label {metadata: {labels: {team: shop}}}}
  - {at: 140, action: patch, kind: StatefulSet, name: db, patch: *label}
  - {at: 140, action: patch, kind: DaemonSet, name: agent, patch: *label}
  - {at: 140, action: patch, kind: StorageClass, name: fast, patch: *label}
  - {at: 170, action: apply, objects: *objects}
expect:
  - {namespace: default, from: 60, serving: {min: 100%}}
