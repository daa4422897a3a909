# The smallest object of each kind. The cases in defaults.yaml and updates.yaml are changes to these.
pod:
  apiVersion: v1
  kind: Pod
  metadata: {name: web}
  spec: &pod {containers: [{name: app, image: "app:1"}]}
deployment: &deployment
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    selector: {matchLabels: {app: web}}
    template: &template {metadata: {labels: {app: web}}, spec: *pod}
replicaset: {<<: *deployment, kind: ReplicaSet}
daemonset: {<<: *deployment, kind: DaemonSet}
statefulset: {<<: *deployment, kind: StatefulSet}
replicationcontroller: {apiVersion: v1, kind: ReplicationController, metadata: {name: web}, spec: {template: *template}}
job:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: work}
  spec: {template: {spec: {<<: *pod, restartPolicy: Never}}}
service: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}
pvc:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: data}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
# This one is not whole: each case gives it a source.
pv:
  apiVersion: v1
  kind: PersistentVolume
  metadata: {name: disk}
  spec: {accessModes: [ReadWriteOnce], capacity: {storage: 2Gi}}
storageclass: {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: disk.example.com}
priorityclass: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1000}
runtimeclass: {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: sandbox}, handler: runsc}
node: {apiVersion: v1, kind: Node, metadata: {name: node-1}}
namespace: {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
pdb: {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}}}
limitrange: {apiVersion: v1, kind: LimitRange, metadata: {name: limits}, spec: {limits: [{type: Container}]}}
hpa: &hpa
  apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: {name: web}
  spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 5}
hpa-v1: {<<: *hpa, apiVersion: autoscaling/v1}
configmap: {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {a: "1"}}
secret: {apiVersion: v1, kind: Secret, metadata: {name: settings}, data: {a: MQ==}}
rolebinding: &binding
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: {name: readers}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
  subjects: [{kind: ServiceAccount, name: web, namespace: default}]
clusterrolebinding: {<<: *binding, kind: ClusterRoleBinding}
crd:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.com}
  spec:
    group: example.com
    scope: Namespaced
    names: {kind: Widget, plural: widgets}
    versions:
      - name: v1
        served: true
        storage: true
        subresources: {status: {}}
        schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
widget: {apiVersion: example.com/v1, kind: Widget, metadata: {name: gadget}, spec: {size: 1}}
