"""Plays an incident on the real control plane, and captures it in each way that an operator might.

    KUBE_BIN=... python record_incident.py ../tests/cases/incident-maintenance

The folder gets snapshots from before and after, the audit log (under the policy that the docs give), watch streams
of nodes, pods and Deployments, and `story.yaml.gz`: what was done, and what probes saw. A run takes three minutes.
"""

from __future__ import annotations

import argparse
import gzip
import json
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path

import yaml
from controlplane import HOST, TOKEN, ZONE, ControlPlane, path_of
from kubelet import Kubelets, is_ready
from player import Player, wait_until
from record_timeline import observe
from stand_in import STRATEGIC, Json

POLICY = Path(__file__).resolve().parent.parent / "examples/incident/audit-policy.yaml"
ABOUT = "A maintenance window: a node goes silent and is replaced, while people and two outside controllers work on."
NODES = ("a1", "a2", "b1", "b2", "c1", "c2")
JOINING = "c3"
DESCHEDULER, KEDA = "system:serviceaccount:kube-system:descheduler", "system:serviceaccount:keda:keda-operator"
USERS = ("alice", "bob", DESCHEDULER, KEDA, "system:kube-scheduler", "system:kube-controller-manager")
KINDS = "nodes,namespaces,pods,deploy,rs,sts,ds,services,pdb,priorityclasses,storageclasses,pv,pvc"
PROBED = ("deployment/api", "deployment/worker", "deployment/report", "statefulset/queue", "daemonset/agent")
PROBES_AT = (2, 17, 33, 51, 75, 91, 132, 164)
PLANTED = "planted-secret"  # tests look for it in whatever is imported

Step = tuple[float, str, str | Callable[[], None]]  # seconds, who or what, kubectl's arguments or a function


def node(name: str) -> Json:
    room = {"cpu": "4", "memory": "16Gi", "pods": "110"}
    metadata = {"name": name, "labels": {HOST: name, ZONE: name[0], "kubernetes.io/os": "linux"}}
    return {"apiVersion": "v1", "kind": "Node", "metadata": metadata, "status": {"capacity": room, "allocatable": room}}


def workload(kind: str, name: str, cpu: str, pod: Json, **spec: object) -> Json:
    container = {"name": "main", "image": f"{name}:1", "env": [{"name": "PASSWORD", "value": f"{PLANTED}-{name}"}]}
    container["resources"] = {"requests": {"cpu": cpu, "memory": "256Mi"}}
    template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [container], **pod}}
    spec = {"selector": {"matchLabels": {"app": name}}, "template": template, **spec}
    return {"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": name, "namespace": "prod"}, "spec": spec}


def volume(zone: str) -> Json:
    term = {"matchExpressions": [{"key": ZONE, "operator": "In", "values": [zone]}]}
    spec = {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], "storageClassName": "zonal"}
    spec |= {"local": {"path": "/data"}, "nodeAffinity": {"required": {"nodeSelectorTerms": [term]}}}
    return {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": f"disk-{zone}"}, "spec": spec}


def workloads() -> list[Json]:
    api = {"matchLabels": {"app": "api"}}
    spread = {"maxSkew": 1, "topologyKey": ZONE, "whenUnsatisfiable": "DoNotSchedule", "labelSelector": api}
    impatient = {"tolerations": [{"key": "node.kubernetes.io/unreachable", "operator": "Exists"}]}
    impatient["tolerations"][0] |= {"effect": "NoExecute", "tolerationSeconds": 5}
    claim = {"accessModes": ["ReadWriteOnce"], "storageClassName": "zonal"}
    claim["resources"] = {"requests": {"storage": "1Gi"}}
    claims = [{"metadata": {"name": "data"}, "spec": claim}]
    budget = {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "spec": {"maxUnavailable": 3, "selector": api}}
    return [
        workload("Deployment", "api", "500m", {"topologySpreadConstraints": [spread], **impatient}, replicas=6),
        workload("Deployment", "worker", "300m", impatient, replicas=3),
        workload("Deployment", "report", "100m", {}, replicas=2),
        workload("StatefulSet", "queue", "400m", {}, replicas=2, serviceName="queue", volumeClaimTemplates=claims),
        workload("DaemonSet", "agent", "50m", {}, updateStrategy={"rollingUpdate": {"maxUnavailable": "100%"}}),
        budget | {"metadata": {"name": "api", "namespace": "prod"}},
    ]


class NamedKubelets(Kubelets):
    """Each speaks as its own node, as real ones do."""

    def send(self, node: str, method: str, path: str, body: Json, content_type: str = STRATEGIC) -> None:
        headers = {"Content-Type": content_type, "Authorization": f"Bearer system:node:{node}"}
        query = {"fieldManager": "kubelet"}
        reply = self.api.request(method, path, content=json.dumps(body), params=query, headers=headers)
        if reply.status_code not in (404, 409):
            reply.raise_for_status()


class Stage:
    """A running cluster with an audit log, in which each user's token is their name."""

    def __init__(self, stack: ExitStack) -> None:
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.audit_log, tokens = self.folder / "audit.jsonl", self.folder / "tokens.csv"
        users = (TOKEN, *USERS, *(f"system:node:{name}" for name in (*NODES, JOINING)))
        tokens.write_text("".join(f"{user},{user},{user},system:masters\n" for user in users))
        flags = [f"--token-auth-file={tokens}", f"--audit-policy-file={POLICY}", f"--audit-log-path={self.audit_log}"]
        self.plane = plane = stack.enter_context(ControlPlane(flags))
        plane.start_scheduler(clientConnection={"kubeconfig": self._kubeconfig("system:kube-scheduler")})
        identity = self._kubeconfig("system:kube-controller-manager")
        plane.start_controllers(f"--kubeconfig={identity}", "--use-service-account-credentials")
        self.kubelets = stack.enter_context(NamedKubelets(plane.api, 2, 1))
        self.player = stack.enter_context(Player(plane, self.kubelets))

    def _kubeconfig(self, user: str) -> str:
        file = self.folder / f"{user.replace(':', '-')}.json"
        file.write_text(self.plane.kubeconfig.read_text().replace(TOKEN, user))
        return str(file)

    def kubectl(self, user: str, arguments: str, given: object = None) -> bytes:
        command = self.plane.kubectl(f"--token={user}", "--namespace=prod", *shlex.split(arguments))
        return subprocess.run(command, input=json.dumps(given).encode(), stdout=subprocess.PIPE, check=True).stdout

    def set_up(self) -> None:
        storage = {"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": "zonal"}}
        storage |= {"provisioner": "kubernetes.io/no-provisioner", "volumeBindingMode": "WaitForFirstConsumer"}
        self.player.load({"objects": [*map(node, NODES), storage, *map(volume, "abc")]})
        self.kubectl("alice", "create namespace prod")
        self.kubectl("alice", "apply -f -", {"apiVersion": "v1", "kind": "List", "items": workloads()})
        wait_until(lambda: sum(map(is_ready, self.player.items("Pod"))) == 13 + len(NODES), "the pods")

    def pod_of(self, app: str) -> str:
        pods = self.player.items("Pod", labelSelector=f"app={app}")
        return next(pod["metadata"]["name"] for pod in pods if is_ready(pod) and pod["spec"]["nodeName"] != "c2")

    def evict(self, app: str, **query: str) -> None:
        name = self.pod_of(app)
        body = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
        path, headers = f"{path_of('Pod', 'prod', name)}/eviction", {"Authorization": f"Bearer {DESCHEDULER}"}
        self.plane.api.post(path, json=body, params=query, headers=headers).raise_for_status()

    def delete_one(self, app: str) -> None:
        self.kubectl("bob", f"delete pod {self.pod_of(app)} --wait=false")

    def steps(self) -> list[Step]:
        batch = workload("Deployment", "batch", "200m", {"nodeSelector": {"tier": "batch"}}, replicas=2)
        batch_pods = "/api/v1/namespaces/prod/pods?labelSelector=app%3Dbatch"
        return [
            (5, "alice", "label node a1 b1 tier=batch"),
            (6, KEDA, "scale deployment/worker --replicas=7"),
            (7, "alice", "scale statefulset/queue --replicas=3"),
            (8, "bob", "scale deployment/api --replicas=1 --dry-run=server"),
            (9, "bob applied deployment/batch", lambda: self.kubectl("bob", "apply -f -", batch)),
            (20, "bob", f"set env deployment/api PASSWORD={PLANTED}-rotated"),
            (21, "bob", "rollout restart daemonset/agent"),
            (36, "the descheduler tried an eviction as a dry run", lambda: self.evict("worker", dryRun="All")),
            (37, "the descheduler evicted a pod of worker", lambda: self.evict("worker")),
            (38, "bob deleted a pod of api", lambda: self.delete_one("api")),
            (39, "alice", "delete deployment report --wait=false"),
            (40, "bob", f"delete --raw {batch_pods}"),
            (46, "the kubelet of c2 went silent", lambda: self.kubelets.fail("c2")),
            (54, "alice", "cordon a2"),
            (56, "alice", "drain a2 --ignore-daemonsets --force"),
            (78, "alice", "uncordon a2"),
            (79, "alice", "taint node b2 repair=disk:NoExecute"),
            (80, "bob", """patch pdb api --type=merge --patch='{"spec": {"maxUnavailable": 2}}'"""),
            (135, "the node c3 joined", lambda: self.player.put(node(JOINING))),
            (137, "alice", "taint node b2 repair-"),
            (138, "bob", "delete pods --field-selector=spec.nodeName=c2 --force --grace-period=0"),
            (140, "alice", "delete node c2"),
            (146, KEDA, "scale deployment/worker --replicas=4"),
            (147, "bob", "set image statefulset/queue main=queue:2"),
        ]

    def probe(self) -> list[Json]:
        at, nodes, pods = now(), self.player.items("Node"), self.player.items("Pod")
        probes = [
            {"at": at, "namespace": "prod", "workload": name, "key": key} for name in PROBED for key in (ZONE, HOST)
        ]
        return [observe(probe, nodes, pods) for probe in probes]

    def play(self) -> Json:
        story: Json = {"about": ABOUT, "start": now(), "steps": [], "observed": []}
        began = time.monotonic()
        for at, who, what in sorted([*self.steps(), *((at, "", "") for at in PROBES_AT)], key=lambda step: step[0]):
            time.sleep(max(0, began + at - time.monotonic()))
            if not who:
                story["observed"] += self.probe()
            elif isinstance(what, str):
                story["steps"].append({"at": now(), "user": who, "command": f"kubectl {what}"})
                self.kubectl(who, what)
            else:
                story["steps"].append({"at": now(), "happened": who})
                what()
        if self.kubelets.error:
            raise self.kubelets.error
        time.sleep(1)
        return story | {"end": now()}


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def record() -> dict[str, bytes]:
    with ExitStack() as stack:
        stage = Stage(stack)
        stage.set_up()
        files = {"before.json": stage.kubectl("alice", f"get {KINDS} -A -o json")}
        logged = stage.audit_log.stat().st_size
        streams = {kind: stage.folder / f"watch-{kind}.json" for kind in ("nodes", "pods", "deployments")}
        for kind, file in streams.items():
            command = stage.plane.kubectl("get", kind, "-A", "-w", "--output-watch-events", "-o", "json")
            watch = subprocess.Popen(command, stdout=stack.enter_context(file.open("wb")))
            stack.callback(watch.wait)
            stack.callback(watch.kill)
        wait_until(lambda: all(file.stat().st_size for file in streams.values()), "the watches")
        files["story.yaml"] = yaml.safe_dump(stage.play(), sort_keys=False).encode()
        files["audit.jsonl"] = stage.audit_log.read_bytes()[logged:]
        files["after.json"] = stage.kubectl("alice", f"get {KINDS} -A -o json")
        return files | {file.name: file.read_bytes() for file in streams.values()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in record().items():
        (folder / f"{name}.gz").write_bytes(gzip.compress(content, mtime=0))


if __name__ == "__main__":
    main()
