# What `twin import` needs of an API server's audit log: each write to an object that bears on placement, with its bodies.
# Secrets and ConfigMaps are not logged. Pods are, with their environment, so guard the log as you guard the cluster.
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
omitManagedFields: true
rules:
  - level: RequestResponse
    verbs: [create, update, patch, delete, deletecollection]
    resources:
      - group: ""
        resources: [nodes, nodes/status, pods, pods/status, pods/binding, pods/eviction, pods/resize, namespaces,
                    namespaces/finalize, services, limitranges, persistentvolumes, persistentvolumeclaims,
                    replicationcontrollers, replicationcontrollers/scale]
      - group: apps
        resources: [deployments, deployments/scale, replicasets, replicasets/scale, statefulsets, statefulsets/scale,
                    statefulsets/status, daemonsets]
      - {group: batch, resources: [jobs, jobs/status]}
      - {group: policy, resources: [poddisruptionbudgets]}
      - {group: scheduling.k8s.io, resources: [priorityclasses]}
      - {group: storage.k8s.io, resources: [storageclasses]}
      - {group: node.k8s.io, resources: [runtimeclasses]}
  - level: None
