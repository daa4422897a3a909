"""Turns changes into events: each cause with its actor, and each effect with the cause that most likely led to it."""

from __future__ import annotations

from itertools import count

from twin.importers.recordings.binding_order import BindingOrder
from twin.importers.recordings.causes import causes_of, workload_key
from twin.importers.recordings.effects import ending_by, ending_of, observation
from twin.importers.recordings.tracker import Tracker, Transition, is_active
from twin.importers.recordings.writes import Key, Write, dig, node_of, owner_key, readiness
from twin.kube.releases.choice import release_of_nodes
from twin.kube.releases.release import DEFAULT_RELEASE
from twin.kube.shared import Json
from twin.scenario.times import seconds


class Timeline:
    """The events of a recording as they are gathered. Until `events` is called, each `at` is Unix milliseconds."""

    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        # A node is marked unreachable this long after it was last heard from.
        release = release_of_nodes(tracker.objects.values(), []) or DEFAULT_RELEASE
        self._silence_ms = release.node_monitor_grace_period_ms
        self._events: list[Json] = []
        self._numbers = {"c": count(1), "o": count(1)}
        self._latest: dict[Key, Json] = {}  # the last cause that touched each object
        self._upsets: dict[Key, Json] = {}  # for each workload, the last cause that changed it or cost it a pod
        self._failures: dict[str, Json] = {}
        self._heard_ms: dict[str, int] = {}
        self._drains: dict[str, Json] = {}
        self._order = BindingOrder()

    @property
    def first_ms(self) -> int | None:
        return min((event["at"] for event in self._events), default=None)

    def events(self, start_ms: int, end_ms: int | None, causes_only: bool) -> list[Json]:
        return [
            event | {"at": seconds(max(0, event["at"] - start_ms))}
            for event in sorted(self._events, key=lambda event: event["at"])
            if (end_ms is None or event["at"] <= end_ms) and not (causes_only and event["action"] == "observe")
        ]

    def add(self, change: Transition) -> None:
        write, key = change.write, change.write.key
        causes = [self._add_cause(change, cause) for cause in causes_of(change, self._tracker)]
        if (seen := observation(change)) is not None:
            own = causes[-1] if causes else None
            cause, note = self._explain_pod(change, own) if key.kind == "Pod" else (own or self._origin(change), None)
            extras = {"actor": None if causes else write.actor, "cause": cause and cause["id"], "note": note}
            self._append("o", write, seen | {field: value for field, value in extras.items() if value})
            if key.kind == "Pod":
                self._order.note(change, self._events)
        if causes and causes[-1]["action"] == "delete" and key.kind == "Pod" and change.before is not None:
            self._complete_drain(write, causes[-1], node_of(change.before) or "")
        node = key.name if key.kind == "Node" else node_of(change.after or change.before or {})
        if node and (write.by_kubelet or any(cause["action"] in ("recover", "apply") for cause in causes)):
            self._heard_ms[node] = write.at_ms

    def _append(self, series: str, write: Write, fields: Json) -> Json:
        event = {"id": f"{series}{next(self._numbers[series])}", "at": write.at_ms} | fields | {"recorded": True}
        self._events.append(event)
        return event

    def _add_cause(self, change: Transition, fields: Json) -> Json:
        write, name = change.write, change.write.key.name
        # A fork may well be without what a cause acted on, and that says nothing about the fork's drill.
        fields = {field: value for field, value in fields.items() if value is not False}
        event = self._append(
            "c", write, fields | {"actor": fields.get("actor", write.actor or "unknown"), "optional": True}
        )
        if event["action"] == "fail":
            self._failures[name] = event
            if change.after is not None and readiness(change.after) == "Unknown":
                event["at"] = min(write.at_ms, max(write.at_ms - self._silence_ms, self._heard_ms.get(name, 0) + 1))
        elif event["action"] == "recover":
            self._failures.pop(name, None)
        elif write.key.kind == "Node" and event["action"] in ("uncordon", "delete") and name in self._drains:
            drain = self._drains.pop(name)
            drain["timeout"] = seconds(max(1, write.at_ms - drain["at"]))
        self._latest[write.key] = self._upsets[write.key] = event
        return event

    def _complete_drain(self, write: Write, removal: Json, name: str) -> None:
        """Completes a drain for forks, where the node may hold other pods, which would have been evicted too."""
        objects = self._tracker.objects
        if not removal.get("evict") or not dig(objects.get(Key("Node", "", name)), "spec", "unschedulable"):
            return
        if name not in self._drains and all(_stays_in_a_drain(objects[key]) for key in self._tracker.active_on[name]):
            fields = {"action": "drain", "node": name, "note": "the evictions left the node empty"}
            self._drains[name] = self._append("c", write, fields | {"actor": removal["actor"], "optional": True})

    def _origin(self, change: Transition) -> Json | None:
        key = change.write.key
        if key.kind == "Node":
            return self._failures.get(key.name) or self._latest.get(key)
        return self._latest.get(owner_key(change.after or change.before or {}) or key)

    def _explain_pod(self, change: Transition, own: Json | None) -> tuple[Json | None, str | None]:
        """The cause, and the reason if this is the pod's deletion."""
        (write, before, after), pod = change, change.before or change.after or {}
        workload, node, note = workload_key(pod, self._tracker), node_of(after or pod) or "", None
        if before is None:
            cause = own or self._upsets.get(workload)
            if workload.kind == "DaemonSet":
                cause = _later(cause, self._latest.get(Key("Node", "", _pinned_node(pod))))
        elif is_active(before) and not (after is not None and is_active(after)):
            ending = ending_by(own) if own else ending_of(change, before, self._tracker)
            cause, note = own, ending and ending.reason
            if ending and ending.blames:
                failure = self._failures.get(node) if ending.blames.kind == "Node" else None
                cause = failure if failure and "unreachable" in ending.reason else self._latest.get(ending.blames)
            self._remember(self._upsets, workload, cause)
        else:
            failure = self._failures.get(node) if after is not None and node_of(before) else None
            return own or failure or self._latest.get(write.key), None
        self._remember(self._latest, write.key, cause)
        return cause, note

    @staticmethod
    def _remember(causes: dict[Key, Json], key: Key, cause: Json | None) -> None:
        if cause is None:
            causes.pop(key, None)
        else:
            causes[key] = cause


def _later(first: Json | None, second: Json | None) -> Json | None:
    return max(filter(None, (first, second)), key=lambda event: int(event["at"]), default=None)


def _pinned_node(pod: Json) -> str:
    required = dig(pod, "spec", "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution") or {}
    fields = [field for term in required.get("nodeSelectorTerms", ()) for field in term.get("matchFields", ())]
    return next((name for field in fields for name in field.get("values", ())), "")


def _stays_in_a_drain(pod: Json) -> bool:
    return any(owner.get("kind") in ("DaemonSet", "Node") for owner in pod["metadata"].get("ownerReferences", ()))
