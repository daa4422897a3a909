"""Changes for what goes wrong with no pod Pending: skew, a dip in serving pods, a slow recovery."""

from __future__ import annotations

from collections.abc import Iterator

from twin.analysis.why.volumes import blocking_attachments
from twin.cluster.objects import is_up
from twin.experiments.fixes.candidates import Idea, Reach, Target, Variant, put
from twin.experiments.fixes.node_ideas import on_nodes
from twin.kube.selectors import HOSTNAME, ZONE
from twin.kube.shared import Json
from twin.kube.taints import NO_EXECUTE, NOT_READY, OUT_OF_SERVICE, UNREACHABLE
from twin.kube.wording import counted
from twin.scenario.expectations import Expectation


def cures(scene: Target, expectation: Expectation) -> Iterator[Idea]:
    """Fixes to apply after the harm is done. `scene` is the workload as it was when the expectation failed."""
    if expectation.skew:
        yield Idea(Reach.NUDGE, "", [Variant("Run the descheduler", events=[{"action": "deschedule"}])])
        yield Idea(Reach.NUDGE, "", scene.restart())
        yield from _enforce_spread(scene, expectation.skew.key)
    pods = scene.cluster.workload_pods(scene.namespace, scene.name)
    holders = {each.node for pod in pods for each in blocking_attachments(scene.cluster, pod)}
    if holders and scene.kind == "Deployment":
        recreate = scene.patch({"spec": {"strategy": {"type": "Recreate", "rollingUpdate": None}}})
        what = "Use the Recreate strategy, so that the old pod lets go of its disk (for a moment, none is serving)"
        yield Idea(Reach.LOOSENS_RULE, "", [Variant(what, events=[recreate])])
    dead = {node.name: node for node in scene.failed_hosts()}
    dead |= {name: node for name, node in scene.cluster.nodes.items() if name in holders and not is_up(node)}
    if down := list(dead.values())[:50]:
        taint = f"{OUT_OF_SERVICE}=nodeshutdown:{NO_EXECUTE}"
        what = "Once sure that they are off, give {} the out-of-service taint"
        yield Idea(Reach.TOUCHES_NODES, "", [on_nodes(what, down, action="taint", add=[taint])])


def precautions(scene: Target, expectation: Expectation) -> Iterator[Idea]:
    """Fixes to apply before the event that does the harm."""
    workload = scene.workload
    if workload is None or not scene.spec or scene.kind == "DaemonSet":
        return
    if scene.failed_hosts():
        yield Idea(Reach.LOOSENS_RULE, "", [_impatience(scene, wait_s) for wait_s in (120, 30)])
    if not (floor := expectation.serving or expectation.ready) or floor.min is None:
        return
    zoned = any(ZONE in node.labels for node in scene.cluster.nodes.values())
    yield from _enforce_spread(scene, ZONE if zoned else HOSTNAME)
    budget = {
        "apiVersion": "policy/v1",
        "kind": "PodDisruptionBudget",
        "metadata": {"namespace": scene.namespace, "name": f"{workload.name}-one-at-a-time"},
        "spec": {"maxUnavailable": 1, "selector": _selector(scene)},
    }
    if any(node.unschedulable for node in scene.cluster.nodes.values()):
        variant = Variant(
            "Add a PodDisruptionBudget with maxUnavailable: 1", (), [{"action": "apply", "objects": [budget]}]
        )
        yield Idea(Reach.REFINES_RULE, "", [variant])
    if isinstance(floor.min, int):
        replicas = workload.replicas
        variants = [
            Variant(
                f"Run {counted(count, 'replica')}",
                events=[{"action": "scale", "workload": scene.name, "namespace": scene.namespace, "replicas": count}],
            )
            for count in sorted({replicas + 1, replicas + 2, replicas + -(-replicas // 2), replicas * 2} - {replicas})
        ]
        yield Idea(Reach.COSTS_MONEY, "", variants)


def _selector(scene: Target) -> Json:
    selector: Json = scene.workload.manifest.json()["spec"].get("selector", {}) if scene.workload else {}
    return {"matchLabels": selector} if scene.kind == "ReplicationController" else selector


def _enforce_spread(scene: Target, key: str) -> Iterator[Idea]:
    if not scene.spec or scene.kind not in ("Deployment", "StatefulSet"):
        return
    rule = {"maxSkew": 1, "topologyKey": key, "whenUnsatisfiable": "DoNotSchedule", "labelSelector": _selector(scene)}
    rule["nodeTaintsPolicy"] = "Honor"
    if scene.kind == "Deployment":
        rule["matchLabelKeys"] = ["pod-template-hash"]
    others = [old for old in scene.spec.get("topologySpreadConstraints", ()) if old["topologyKey"] != key]
    if rule not in scene.spec.get("topologySpreadConstraints", ()):
        what = f"Spread over {key} with maxSkew: 1, DoNotSchedule and nodeTaintsPolicy: Honor"
        yield Idea(Reach.REFINES_RULE, "", [Variant(what, [put("/topologySpreadConstraints", [*others, rule])])])


def _impatience(scene: Target, wait_s: int) -> Variant:
    keys = (UNREACHABLE, NOT_READY)
    kept = [old for old in scene.spec.get("tolerations", ()) if old.get("key") not in keys]
    added = [{"key": key, "operator": "Exists", "effect": NO_EXECUTE, "tolerationSeconds": wait_s} for key in keys]
    what = f"Leave a dead node sooner, with tolerationSeconds: {wait_s} for the unreachable and not-ready taints"
    return Variant(what, [put("/tolerations", [*added, *kept])])
