"""From manifests or a dump to a scenario with an empty timeline."""

from __future__ import annotations

from twin.importers.content import PARTIAL_DUMP, SKIPPED, Content
from twin.importers.dump_contents import HOW_TO_DUMP
from twin.importers.gaps import gaps_among
from twin.importers.namespaces import check_live_copies
from twin.kube.clouds.choice import cloud_of_nodes
from twin.kube.kinds import is_custom_group, kind_of, of_kind
from twin.kube.manifests.bulk import is_from_server
from twin.kube.manifests.collection import Clean
from twin.kube.manifests.omissions import pod_spec_of
from twin.kube.releases.choice import release_of_nodes
from twin.kube.shared import Json
from twin.scenario.limits import DEFAULT_LIMITS, Limits
from twin.scenario.model import ClusterSpec, Settings
from twin.scenario.parsing.reading import Reading
from twin.scenario.parsing.scenario import Parsed, parse_scenario
from twin.scenario.parsing.size import check_size
from twin.scenario.wire import to_wire

NO_BUDGETS = "the dump has no PodDisruptionBudget"

# What a drill gets wrong without each kind.
_NEEDED = {
    "Node": "there is nowhere to place pods",
    "Pod": "nodes look empty, and every pod is placed anew",
    "Deployment": "Deployments do not roll out",
    "ReplicaSet": "Deployments' revisions are guessed",
    "StatefulSet": "stateful pods do not wait for a dead node",
    "DaemonSet": "new nodes look emptier than they are",
    "PodDisruptionBudget": "no budget holds up a drain",
    "PersistentVolumeClaim": "no volume ties a pod to its zone",
    "PersistentVolume": "no volume ties a pod to its zone",
    "StorageClass": "new volumes can be in any zone",
    "PriorityClass": "new pods may have the wrong priority",
}


def import_scenario(content: Content, *, name: str = "imported", limits: Limits = DEFAULT_LIMITS) -> Json:
    """The scenario as users write it. It carries its warnings, so that they reach every verdict."""
    reading = Reading(limits)
    reading.checker.store_secrets = content.store_secrets
    warnings = [*content.warnings, *check_live_copies(content)]
    objects = reading.checker.check(content.objects, "", content.namespace or "default")
    nodes = of_kind(objects, "Node")
    cloud = cloud_of_nodes(nodes)
    schedulers = Settings(cloud=cloud).schedulers
    for node in nodes:
        reading.checker.omissions.review_in_cluster(node, schedulers)
    check_size(ClusterSpec(objects=objects), [], "", reading)
    if not reading.faults:
        warnings[:0] = partial_dump_warnings(objects, content.listed_kinds)
    settings: Json = {"cloud": cloud} if cloud else {}
    if release := release_of_nodes(nodes, warnings):
        reading.checker.omissions.release, settings["kubernetes"] = release, release.version
    if descheduler := reading.deschedulers.adopt(warnings):
        settings["descheduler"] = to_wire(descheduler)
    groups, flags = reading.autoscaler.adopt(objects, [], warnings)
    if flags:
        settings["autoscaler"] = to_wire(flags)
    cluster = {"nodeGroups": to_wire(groups)} if groups else {}
    settings |= {"storeSecrets": True} if content.store_secrets else {}
    reading.finish(warnings)
    optional = {key: value for key, value in (("warnings", warnings), ("settings", settings)) if value}
    return {"version": 1, "name": name, **optional, "cluster": cluster | {"objects": objects}}


def parse_cluster(content: Content, name: str, limits: Limits) -> Parsed:
    """Dumps and manifests as a scenario to experiment on, in which logs play no part."""
    if content.audit or content.watch:
        content.warnings.append("log entries are ignored here; `twin import` makes a scenario from them")
    return parse_imported(import_scenario(content, name=name or "cluster", limits=limits), limits)


def parse_imported(scenario: Json, limits: Limits = DEFAULT_LIMITS) -> Parsed:
    """Parses what an import has just returned, whose objects have been checked."""
    cluster = scenario["cluster"] | {"objects": Clean(scenario["cluster"]["objects"])}
    return parse_scenario(scenario | {"cluster": cluster}, limits)


def partial_dump_warnings(objects: list[Json], listed_kinds: set[str]) -> list[str]:
    """None for manifests, nor for a dump that has each kind or shows no need of it."""
    if not any(kind_of(manifest) in ("Node", "Pod") and is_from_server(manifest) for manifest in objects):
        return []
    one_of_each = {(manifest["kind"], manifest["apiVersion"]): manifest for manifest in objects}
    present = listed_kinds.union(map(kind_of, one_of_each.values()))
    missing = [kind for kind in _NEEDED if kind not in present]
    command = f"For a full dump run: {HOW_TO_DUMP}"
    # Every cluster has priority classes, so a dump with them was taken with a long list of kinds.
    if missing and "PriorityClass" in present:
        needed = _kinds_referred_to(objects) | {"Node", "Pod", "PodDisruptionBudget"}
        missing = [kind for kind in missing if kind in needed]
    if missing == ["PodDisruptionBudget"]:
        return [f"{NO_BUDGETS}: if the cluster has any, drains look too easy. {command}"]
    effects = "; ".join(dict.fromkeys(_NEEDED[kind] for kind in missing))
    warning = (
        f"{PARTIAL_DUMP}: it has no {', '.join(missing)}. A drill may look better than it is: {effects}. {command}"
    )
    return [warning] if missing else []


def tells_of_missing_input(warning: str) -> bool:
    """Whether an importer's warning says that objects were left out. A scenario keeps nothing else of that."""
    return warning.startswith(PARTIAL_DUMP) or SKIPPED in warning or bool(gaps_among([warning]))


def _kinds_referred_to(objects: list[Json]) -> set[str]:
    kinds = set()
    for manifest in objects:
        for owner in manifest["metadata"].get("ownerReferences", ()):
            if not is_custom_group(owner.get("apiVersion", "")):
                kinds.add(owner.get("kind", ""))
        if any("persistentVolumeClaim" in volume for volume in pod_spec_of(manifest).get("volumes", ())):
            kinds.add("PersistentVolumeClaim")
        if kind_of(manifest) == "PersistentVolumeClaim" and manifest["spec"].get("volumeName"):
            kinds.add("PersistentVolume")
    return kinds
