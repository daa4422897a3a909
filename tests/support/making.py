"""Manifests and runs for the tests of workload controllers."""

from tests.support.sim import Sim, deployment
from twin.cluster.state import EventState, Notice
from twin.kube.kinds import MODELLED

PROBED = {"name": "main", "image": "app:1", "readinessProbe": {"tcpSocket": {"port": 80}, "initialDelaySeconds": 20}}
NODES = [{"name": "n", "count": 3, "zones": ["a", "b", "c"]}]


def workload(kind, name, replicas=1, pod=None, **spec):
    manifest = deployment(name, replicas, **(pod or {})) | {"kind": kind, "apiVersion": MODELLED[kind].api_version}
    if kind in ("DaemonSet", "Job"):
        del manifest["spec"]["replicas"]
    if kind == "Job":
        del manifest["spec"]["selector"]
        manifest["spec"]["template"]["spec"]["restartPolicy"] = "Never"
    manifest["spec"] |= spec
    return manifest


def resource(kind, name, annotations=None, **fields):
    metadata = {"name": name, "annotations": annotations or {}}
    return {"apiVersion": MODELLED[kind].api_version, "kind": kind, "metadata": metadata, **fields}


def annotated(manifest, key, value):
    manifest["metadata"].setdefault("annotations", {})[key] = value
    return manifest


def sim(objects, *timeline, groups=NODES, **scenario):
    return Sim({"cluster": {"nodeGroups": groups, "objects": objects}, "timeline": list(timeline), **scenario})


def event(at, action, **fields):
    return {"at": at, "action": action, **fields}


def state(run, event_id="e1"):
    return run.cluster.table(EventState)[event_id]


def warnings(run):
    return " ".join(run.cluster.table(Notice))


def names(run, reference):
    return {pod.name for pod in run.pods(reference)}
