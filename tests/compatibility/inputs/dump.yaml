# A partial dump: it lacks the owners of its pods, and the node of one. The pods meet their namespace's Pod Security level.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Namespace
    metadata: {name: shop, uid: ns-shop, labels: {pod-security.kubernetes.io/enforce: restricted}}
  - apiVersion: v1
    kind: Node
    metadata: {name: node-a, uid: node-a, labels: {kubernetes.io/hostname: node-a, topology.kubernetes.io/zone: a}}
    status: &node {allocatable: {cpu: "4", memory: 16Gi, pods: "110"}, conditions: [{type: Ready, status: "True"}]}
  - apiVersion: v1
    kind: Node
    metadata: {name: node-b, uid: node-b, labels: {kubernetes.io/hostname: node-b, topology.kubernetes.io/zone: b}}
    status: *node
  - apiVersion: v1
    kind: Pod
    metadata:
      <<: &cart
        namespace: shop
        labels: {app: cart, pod-template-hash: 5d4f7c9b8}
        ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: cart-5d4f7c9b8, uid: cart, controller: true}]
      name: cart-5d4f7c9b8-b2x4k
      uid: cart-1
    spec: &pod
      nodeName: node-a
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: main
          image: "app:1"
          args: [--key=example-key]
          resources: {requests: {cpu: 250m}}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
    status: &running {phase: Running, conditions: [{type: Ready, status: "True"}]}
  - apiVersion: v1
    kind: Pod
    metadata: {<<: *cart, name: cart-5d4f7c9b8-q7m9z, uid: cart-2}
    spec: {<<: *pod, nodeName: node-unlisted}
    status: *running
  - apiVersion: v1
    kind: Pod
    metadata:
      name: ledger-1
      namespace: shop
      uid: ledger-1
      labels: {app: ledger}
      ownerReferences: [{apiVersion: example.com/v1, kind: Ledger, name: ledger, uid: ledger, controller: true}]
    spec: *pod
    status: *running
