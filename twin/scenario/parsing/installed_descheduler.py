"""Finds a descheduler among an input's objects. Its arguments and its ConfigMap are read before they are hidden."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

from twin.kube.cron import parse_schedule
from twin.kube.faults import InvalidInput
from twin.kube.kinds import kind_of
from twin.kube.manifests.clean import describe
from twin.kube.manifests.omissions import pod_spec_of
from twin.kube.manifests.yaml import load_document
from twin.kube.manifests.yaml_limits import YamlLimits
from twin.kube.shared import Json
from twin.scenario.descheduler_policy import OF_NO_BEARING, parse_policy
from twin.scenario.model import Descheduler
from twin.scenario.times import format_duration, parse_duration

NONE_RUNS = "this scenario runs no descheduler"
_WEEK_MS = 7 * 86_400_000
_MOST_RUNS_READ = 2000


class _Installation(NamedTuple):
    workload: Json  # clean
    arguments: list[str]

    @property
    def config_maps(self) -> list[str]:
        volumes = pod_spec_of(self.workload).get("volumes", ())
        return [name for volume in volumes if (name := volume.get("configMap", {}).get("name"))]

    def flag(self, name: str) -> str | None:
        """A flag's value, given after `=` or as the next word."""
        for word, following in pairwise([*self.arguments, ""]):
            if word.partition("=")[0] == name:
                return word.partition("=")[2] or ("" if following.startswith("-") else following)
        return None


class InstalledDeschedulers:
    """The Deployments and CronJobs of an input that run the descheduler, and the policies in its ConfigMaps."""

    def __init__(self, limits: YamlLimits) -> None:
        self._limits = limits
        self._found: dict[str, _Installation] = {}
        self._policies: dict[tuple[str, str], str] = {}

    def note(self, raw: Json, manifest: Json) -> None:
        """Takes an object that has passed its checks, both as it was given and clean."""
        kind, metadata = kind_of(manifest), manifest["metadata"]
        if kind == "ConfigMap" and isinstance(data := raw.get("data"), dict):
            for text in data.values():
                if isinstance(text, str) and "DeschedulerPolicy" in text:
                    self._policies[metadata["namespace"], metadata["name"]] = text
        elif kind in ("Deployment", "CronJob") and any(map(_is_descheduler, pod_spec_of(manifest)["containers"])):
            given = next(filter(_is_descheduler, pod_spec_of(raw)["containers"]))
            found = _Installation(manifest, [str(word) for key in ("command", "args") for word in given.get(key) or ()])
            is_off = manifest["spec"].get("suspend") or manifest["spec"].get("replicas") == 0
            if not is_off and found.flag("--dry-run") in (None, "false"):
                self._found[describe(manifest)] = found

    def adopt(self, warnings: list[str]) -> Descheduler | None:
        """The settings of the first one whose policy and interval the input tells. Warns of each."""
        adopted, obstacles = None, {}
        for name, found in self._found.items():
            if adopted is not None:
                obstacles[name] = "settings.descheduler holds only one"
                continue
            try:
                adopted = Descheduler(policy=self._policy(found), interval_ms=_interval_ms(found))
            except LookupError as obstacle:
                obstacles[name] = str(obstacle)
                continue
            every = format_duration(adopted.interval_ms)
            warnings.append(f"{name} runs the descheduler, so settings.descheduler runs its policy every {every}")
            parse_policy(adopted.policy, warnings)
        left_out = "a descheduler is left out" if adopted else NONE_RUNS
        warnings += (f"{left_out}: {name} runs one, but {obstacle}" for name, obstacle in obstacles.items())
        self._found.clear()
        return adopted

    def added_later(self) -> list[str]:
        """Warnings of those that events install, which no setting follows."""
        return [f"{NONE_RUNS}: an event applies {name}, but settings.descheduler is not set" for name in self._found]

    def _policy(self, found: _Installation) -> Json:
        namespace, names = found.workload["metadata"]["namespace"], found.config_maps
        text = next(filter(None, (self._policies.get((namespace, name)) for name in names)), None)
        if text is None:
            fetch = f", or add to the input: kubectl get configmap -n {namespace} {names[0]} -o yaml" if names else ""
            raise LookupError(f"the input lacks its policy. Put that in settings.descheduler{fetch}")
        try:
            document = load_document(text, self._limits)
            if not isinstance(document, dict):
                raise LookupError("its policy is not a mapping")
            # These may hold an address with a login.
            policy = {key: value for key, value in document.items() if key not in OF_NO_BEARING}
            parse_policy(policy)
        except InvalidInput as refused:
            fault = refused.faults[0]
            raise LookupError(f"its policy cannot be read: {fault.path} {fault.message}") from None
        return policy


def without_superseded(warnings: list[str], descheduler: Descheduler | None) -> list[str]:
    """Drops the warnings that no descheduler runs: all if one does, and else all but the first.

    That of an import is the first, and knows the most, since it saw the objects before they were hidden.
    """
    kept = None if descheduler else next((line for line in warnings if line.startswith(NONE_RUNS)), None)
    return [line for line in warnings if line == kept or not line.startswith(NONE_RUNS)]


def _is_descheduler(container: Json) -> bool:
    program = container.get("image", "").partition("@")[0].rpartition("/")[2].partition(":")[0]
    return "descheduler" in program and "operator" not in program


def _interval_ms(found: _Installation) -> int:
    advice = "Set settings.descheduler"
    if found.workload["kind"] == "CronJob":
        if len(gaps := _gaps_ms(found.workload["spec"]["schedule"])) != 1:
            raise LookupError(f"its schedule has no fixed interval. {advice}")
        return gaps.pop()
    try:
        return max(1000, parse_duration(found.flag("--descheduling-interval")))
    except ValueError:
        raise LookupError(f"it has no --descheduling-interval that can be read. {advice}") from None


def _gaps_ms(text: str) -> set[int]:
    """The times between runs in the first week of the epoch, or as much of it as is quick to read."""
    try:
        schedule = parse_schedule(text)
    except ValueError:
        return set()
    runs = [0]
    while (
        len(runs) < _MOST_RUNS_READ and (len(runs) < 4 or runs[-1] < _WEEK_MS) and (due := schedule.next_due(runs[-1]))
    ):
        runs.append(due)
    return {later - earlier for earlier, later in pairwise(runs[1:])}
