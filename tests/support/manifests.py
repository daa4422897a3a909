"""Builders of valid manifests. A workload's keywords go into its pods' spec, and `spec` into its own."""

HOST, ZONE = "kubernetes.io/hostname", "topology.kubernetes.io/zone"
PROBED = {"name": "main", "image": "app:1", "readinessProbe": {"tcpSocket": {"port": 80}, "initialDelaySeconds": 20}}

_KINDS_OUTSIDE_CORE = {
    "apps/v1": "DaemonSet Deployment ReplicaSet StatefulSet",
    "autoscaling/v2": "HorizontalPodAutoscaler",
    "batch/v1": "CronJob Job",
    "node.k8s.io/v1": "RuntimeClass",
    "policy/v1": "PodDisruptionBudget",
    "scheduling.k8s.io/v1": "PriorityClass",
    "storage.k8s.io/v1": "CSIDriver CSINode StorageClass",
}
_API_VERSIONS = {kind: version for version, kinds in _KINDS_OUTSIDE_CORE.items() for kind in kinds.split()}


def resource(kind, name="a", annotations=None, **fields):
    """An object of any kind. A custom resource also needs `apiVersion`."""
    metadata = {"name": name} | ({"annotations": annotations} if annotations else {})
    return {"apiVersion": _API_VERSIONS.get(kind, "v1"), "kind": kind, "metadata": metadata, **fields}


def annotated(manifest, key, value):
    manifest["metadata"].setdefault("annotations", {})[key] = value
    return manifest


def pod_spec(cpu="100m", **fields):
    container = {"name": "main", "image": "app:1", "resources": {"requests": {"cpu": cpu, "memory": "128Mi"}}}
    return {"containers": [container], **fields}


def pod(name, labels=None, **spec):
    return resource("Pod", metadata={"name": name, "labels": labels or {"app": name}}, spec=pod_spec(**spec))


def _template(name, pod):
    return {"metadata": {"labels": {"app": name}}, "spec": pod_spec(**pod)}


def _workload(kind, name, spec, pod, **size):
    common = {"selector": {"matchLabels": {"app": name}}, "template": _template(name, pod)}
    return resource(kind, name, spec=size | common | (spec or {}))


def deployment(name="web", replicas=2, spec=None, **pod):
    return _workload("Deployment", name, spec, pod, replicas=replicas)


def replicaset(name, replicas=2, spec=None, **pod):
    return _workload("ReplicaSet", name, spec, pod, replicas=replicas)


def statefulset(name, replicas=2, spec=None, **pod):
    return _workload("StatefulSet", name, spec, pod, replicas=replicas)


def daemonset(name, spec=None, **pod):
    return _workload("DaemonSet", name, spec, pod)


def job(name, spec=None, **pod):
    return resource("Job", name, spec={"template": _template(name, {"restartPolicy": "Never"} | pod)} | (spec or {}))


def cronjob(name, schedule="* * * * *", spec=None, job_spec=None, **pod):
    template = {"spec": job(name, job_spec, **pod)["spec"]}
    return resource("CronJob", name, spec={"schedule": schedule, "jobTemplate": template} | (spec or {}))


def node(name, labels=None, ready="True", **spec):
    status = {
        "allocatable": {"cpu": "4", "memory": "16Gi", "pods": "110"},
        "conditions": [{"type": "Ready", "status": ready}],
    }
    return resource("Node", metadata={"name": name, "labels": {HOST: name, **(labels or {})}}, spec=spec, status=status)


def budget(app, name=None, **spec):
    return resource("PodDisruptionBudget", name or app, spec={"selector": {"matchLabels": {"app": app}}, **spec})


def claim(name="data", size="1Gi", **spec):
    return resource("PersistentVolumeClaim", name, spec=claim_template(name, size, **spec)["spec"])


def claim_template(name="data", size="1Gi", **spec):
    asked = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": size}}}
    return {"metadata": {"name": name}, "spec": asked | spec}


def priority_class(name, value):
    return resource("PriorityClass", name, value=value)


def spread(app, key=ZONE, when="DoNotSchedule", **fields):
    selector = {"matchLabels": {"app": app}}
    return {"maxSkew": 1, "topologyKey": key, "whenUnsatisfiable": when, "labelSelector": selector, **fields}


def tolerating(key, seconds=None):
    lasting = {} if seconds is None else {"tolerationSeconds": seconds}
    return {"key": key, "operator": "Exists", "effect": "NoExecute", **lasting}
