about: A budget that needs a replica count reads it from the scale subresource of a custom owner, and allows nothing if the CRD has none or is missing. No operator runs in the recording, so Pending pods are left out.
scenario:
  name: budget-over-custom-owners
  cluster:
    nodeGroups:
      - {name: worker, count: 2}
    objects:
      - {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: herds.example.com}, spec: {group: example.com, scope: Namespaced, names: {kind: Herd, plural: herds}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}, subresources: {scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}}}]}}
      - {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: flocks.example.com}, spec: {group: example.com, scope: Namespaced, names: {kind: Flock, plural: flocks}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}
      - {apiVersion: example.com/v1, kind: Herd, metadata: {name: scaled, uid: 6f1c7a52-0000-4000-8000-000000000000}, spec: {size: 2}}
      - {apiVersion: v1, kind: Pod, metadata: {name: scaled-0, labels: {app: scaled}, ownerReferences: [{apiVersion: example.com/v1, kind: Herd, name: scaled, uid: 6f1c7a52-0000-4000-8000-000000000000, controller: true}]}, spec: {nodeName: worker-0, nodeSelector: {kubernetes.io/hostname: worker-0}, containers: [{name: main, image: 'app:1'}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: scaled-1, labels: {app: scaled}, ownerReferences: [{apiVersion: example.com/v1, kind: Herd, name: scaled, uid: 6f1c7a52-0000-4000-8000-000000000000, controller: true}]}, spec: {nodeName: worker-1, nodeSelector: {kubernetes.io/hostname: worker-1}, containers: [{name: main, image: 'app:1'}]}}
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: scaled}, spec: {maxUnavailable: 1, selector: {matchLabels: {app: scaled}}}}
      - {apiVersion: example.com/v1, kind: Herd, metadata: {name: short, uid: 6f1c7a52-0000-4000-8000-000000000001}, spec: {size: 3}}
      - {apiVersion: v1, kind: Pod, metadata: {name: short-0, labels: {app: short}, ownerReferences: [{apiVersion: example.com/v1, kind: Herd, name: short, uid: 6f1c7a52-0000-4000-8000-000000000001, controller: true}]}, spec: {nodeName: worker-0, nodeSelector: {kubernetes.io/hostname: worker-0}, containers: [{name: main, image: 'app:1'}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: short-1, labels: {app: short}, ownerReferences: [{apiVersion: example.com/v1, kind: Herd, name: short, uid: 6f1c7a52-0000-4000-8000-000000000001, controller: true}]}, spec: {nodeName: worker-1, nodeSelector: {kubernetes.io/hostname: worker-1}, containers: [{name: main, image: 'app:1'}]}}
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: short}, spec: {maxUnavailable: 1, selector: {matchLabels: {app: short}}}}
      - {apiVersion: example.com/v1, kind: Flock, metadata: {name: unscaled, uid: 6f1c7a52-0000-4000-8000-000000000002}, spec: {size: 2}}
      - {apiVersion: v1, kind: Pod, metadata: {name: unscaled-0, labels: {app: unscaled}, ownerReferences: [{apiVersion: example.com/v1, kind: Flock, name: unscaled, uid: 6f1c7a52-0000-4000-8000-000000000002, controller: true}]}, spec: {nodeName: worker-0, nodeSelector: {kubernetes.io/hostname: worker-0}, containers: [{name: main, image: 'app:1'}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: unscaled-1, labels: {app: unscaled}, ownerReferences: [{apiVersion: example.com/v1, kind: Flock, name: unscaled, uid: 6f1c7a52-0000-4000-8000-000000000002, controller: true}]}, spec: {nodeName: worker-1, nodeSelector: {kubernetes.io/hostname: worker-1}, containers: [{name: main, image: 'app:1'}]}}
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: unscaled}, spec: {maxUnavailable: 1, selector: {matchLabels: {app: unscaled}}}}
      - {apiVersion: example.com/v1, kind: Flock, metadata: {name: share, uid: 6f1c7a52-0000-4000-8000-000000000003}, spec: {size: 2}}
      - {apiVersion: v1, kind: Pod, metadata: {name: share-0, labels: {app: share}, ownerReferences: [{apiVersion: example.com/v1, kind: Flock, name: share, uid: 6f1c7a52-0000-4000-8000-000000000003, controller: true}]}, spec: {nodeName: worker-0, nodeSelector: {kubernetes.io/hostname: worker-0}, containers: [{name: main, image: 'app:1'}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: share-1, labels: {app: share}, ownerReferences: [{apiVersion: example.com/v1, kind: Flock, name: share, uid: 6f1c7a52-0000-4000-8000-000000000003, controller: true}]}, spec: {nodeName: worker-1, nodeSelector: {kubernetes.io/hostname: worker-1}, containers: [{name: main, image: 'app:1'}]}}
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: share}, spec: {minAvailable: 50%, selector: {matchLabels: {app: share}}}}
      - {apiVersion: example.com/v1, kind: Flock, metadata: {name: counted, uid: 6f1c7a52-0000-4000-8000-000000000004}, spec: {size: 2}}
      - {apiVersion: v1, kind: Pod, metadata: {name: counted-0, labels: {app: counted}, ownerReferences: [{apiVersion: example.com/v1, kind: Flock, name: counted, uid: 6f1c7a52-0000-4000-8000-000000000004, controller: true}]}, spec: {nodeName: worker-0, nodeSelector: {kubernetes.io/hostname: worker-0}, containers: [{name: main, image: 'app:1'}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: counted-1, labels: {app: counted}, ownerReferences: [{apiVersion: example.com/v1, kind: Flock, name: counted, uid: 6f1c7a52-0000-4000-8000-000000000004, controller: true}]}, spec: {nodeName: worker-1, nodeSelector: {kubernetes.io/hostname: worker-1}, containers: [{name: main, image: 'app:1'}]}}
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: counted}, spec: {minAvailable: 1, selector: {matchLabels: {app: counted}}}}
      - {apiVersion: v1, kind: Pod, metadata: {name: undefined-0, labels: {app: undefined}, ownerReferences: [{apiVersion: example.com/v1, kind: Stray, name: undefined, uid: 6f1c7a52-0000-4000-8000-000000000005, controller: true}]}, spec: {nodeName: worker-0, nodeSelector: {kubernetes.io/hostname: worker-0}, containers: [{name: main, image: 'app:1'}]}}
      - {apiVersion: v1, kind: Pod, metadata: {name: undefined-1, labels: {app: undefined}, ownerReferences: [{apiVersion: example.com/v1, kind: Stray, name: undefined, uid: 6f1c7a52-0000-4000-8000-000000000005, controller: true}]}, spec: {nodeName: worker-1, nodeSelector: {kubernetes.io/hostname: worker-1}, containers: [{name: main, image: 'app:1'}]}}
      - {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: undefined}, spec: {maxUnavailable: 1, selector: {matchLabels: {app: undefined}}}}
  timeline:
    - {at: 34, action: drain, node: worker-0}
probes:
  - {at: 48, workload: herd/scaled, omit: [pending, messages]}
  - {at: 48, workload: herd/short, omit: [pending, messages]}
  - {at: 48, workload: flock/unscaled, omit: [pending, messages]}
  - {at: 48, workload: flock/share, omit: [pending, messages]}
  - {at: 48, workload: flock/counted, omit: [pending, messages]}
  - {at: 48, workload: stray/undefined, omit: [pending, messages]}
runs: 2
observed:
  - {at: 48, namespace: default, workload: herd/scaled, key: kubernetes.io/hostname, ready: 1, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {worker-0: 0, worker-1: 1}}
  - {at: 48, namespace: default, workload: herd/short, key: kubernetes.io/hostname, ready: 2, terminating: 0, unlabelled: 0, counts: [1, 1], domains: {worker-0: 1, worker-1: 1}}
  - {at: 48, namespace: default, workload: flock/unscaled, key: kubernetes.io/hostname, ready: 2, terminating: 0, unlabelled: 0, counts: [1, 1], domains: {worker-0: 1, worker-1: 1}}
  - {at: 48, namespace: default, workload: flock/share, key: kubernetes.io/hostname, ready: 2, terminating: 0, unlabelled: 0, counts: [1, 1], domains: {worker-0: 1, worker-1: 1}}
  - {at: 48, namespace: default, workload: flock/counted, key: kubernetes.io/hostname, ready: 1, terminating: 0, unlabelled: 0, counts: [1, 0], domains: {worker-0: 0, worker-1: 1}}
  - {at: 48, namespace: default, workload: stray/undefined, key: kubernetes.io/hostname, ready: 2, terminating: 0, unlabelled: 0, counts: [1, 1], domains: {worker-0: 1, worker-1: 1}}
