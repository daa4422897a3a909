"""From what a user wrote to a checked scenario. Every function here raises InvalidInput, with all faults at once."""

from __future__ import annotations

from datetime import datetime
from operator import attrgetter
from typing import Any, NamedTuple

from msgspec.structs import replace

from twin.kube.clouds.choice import cloud_of_nodes
from twin.kube.clouds.tables import CLOUDS
from twin.kube.config.scheduler import resolve_profiles, without_process_settings
from twin.kube.decoding import REFUSED, wire_fields
from twin.kube.faults import refusal, shown
from twin.kube.kinds import of_kind, parse_workload
from twin.kube.manifests.omissions import Omissions
from twin.kube.releases.choice import release_named, release_of_nodes
from twin.kube.shared import Json
from twin.kube.validation.values import LABEL_KEY
from twin.kube.validation.walk import type_problem
from twin.scenario.events import Event
from twin.scenario.expectations import Bounds, Expectation, SkewBounds
from twin.scenario.limits import DEFAULT_LIMITS, Limits
from twin.scenario.model import ClusterSpec, Scenario, Settings
from twin.scenario.parsing.autoscaler import check_flags, flag_warnings, laid_over
from twin.scenario.parsing.cluster import check_whole, read_cluster
from twin.scenario.parsing.installed_autoscaler import NO_BOUNDS
from twin.scenario.parsing.installed_descheduler import without_superseded
from twin.scenario.parsing.installed_karpenter import with_given
from twin.scenario.parsing.instance_types import check_instance_types
from twin.scenario.parsing.kinds import check_kinds, without_outdated
from twin.scenario.parsing.reading import Reading
from twin.scenario.parsing.size import check_size
from twin.scenario.parsing.timeline import check_policy, read_events
from twin.scenario.times import format_timestamp, parse_timestamp

_DEFAULT_SETTINGS = Settings()
_SECTIONS = ("start", "settings", "cluster", "timeline", "expect")
_ASSERTIONS = ("serving", "ready", "pending", "skew", "rolledOut", "recoversWithin")
# What editors and YAML anchors need at the top of a file.
_PASSED_OVER = ("$schema", "x-")


class Parsed(NamedTuple):
    scenario: Scenario
    warnings: list[str]


def reseeded(parsed: Parsed, seed: int | None) -> Parsed:
    return parsed if seed is None else parsed._replace(scenario=replace(parsed.scenario, seed=seed))


def parse_scenario(raw: Any, limits: Limits = DEFAULT_LIMITS) -> Parsed:
    """Reads a whole scenario.

    Node groups stay groups, events get ids and are sorted by time, and `files` is refused.
    """
    if not isinstance(raw, dict):
        raise refusal("", f"a scenario {type_problem(raw, 'a mapping')}")
    if "kind" in raw and "apiVersion" in raw:
        raise refusal("", "this is a Kubernetes object, not a scenario: put it in cluster.objects or run `twin import`")
    if type(raw.get("version")) is int and raw["version"] > 1:
        raise refusal("version", f"this release reads scenarios of version 1, not {shown(raw['version'])}; upgrade it")
    reading = Reading(limits)
    head = reading.fields(
        {k: v for k, v in raw.items() if not str(k).startswith(_PASSED_OVER)}, Scenario, "", _SECTIONS
    )
    reading.start = _read_start(raw.get("start"), reading)
    settings = _read_settings(raw.get("settings"), _DEFAULT_SETTINGS, reading)
    reading.checker.store_secrets, reading.cloud = settings.store_secrets, settings.managed
    reading.checker.omissions = Omissions(settings.kinds)
    cluster = read_cluster(raw.get("cluster"), reading)
    nodes = of_kind(cluster.objects, "Node")
    if settings.kubernetes is None and (release := release_of_nodes(nodes, reading.warnings)):
        settings = replace(settings, kubernetes=release.version)
    if settings.cloud is None and (cloud := cloud_of_nodes(nodes)):
        reading.warnings.append(
            f"The nodes look like {CLOUDS[cloud].title}'s, but settings.cloud is not set, so its schedulers, upgrades"
            f' and repairs are left out. Set it to "{cloud}", or to "none" if that is meant.'
        )
    if settings.descheduler is None:
        settings = replace(settings, descheduler=reading.deschedulers.adopt(reading.warnings))
    groups, flags = reading.autoscaler.adopt(cluster.objects, cluster.node_groups, reading.warnings)
    cluster = replace(cluster, node_groups=[*cluster.node_groups, *groups])
    settings = replace(settings, autoscaler=laid_over(flags, settings.autoscaler))
    reading.warnings += flag_warnings(settings.autoscaler)
    if any(group.autoscale for group in cluster.node_groups):
        head["warnings"] = [line for line in head.get("warnings", ()) if not line.startswith(NO_BOUNDS)]
    elif any(line.startswith(NO_BOUNDS) for line in head.get("warnings", ())):  # the import knew more
        reading.warnings[:] = [line for line in reading.warnings if not line.startswith(NO_BOUNDS)]
    karpenter = with_given(reading.karpenter.settings, settings.karpenter, raw.get("settings"))
    settings = replace(settings, karpenter=karpenter)
    reading.warnings += reading.karpenter.warnings
    reading.checker.omissions.release = settings.release
    scenario = Scenario(
        **head,
        start=reading.start,
        settings=settings,
        cluster=cluster,
        timeline=sorted(read_events(raw.get("timeline"), "timeline", reading, None, 1), key=attrgetter("at_ms")),
        expect=_read_expectations(raw.get("expect"), reading),
    )
    if not reading.faults:
        check_whole(scenario, reading)
    scenario = replace(scenario, warnings=without_superseded(without_outdated(scenario), settings.descheduler))
    warnings = [*scenario.warnings, *reading.deschedulers.added_later()]
    reading.finish(warnings)
    return Parsed(scenario, without_superseded(warnings, settings.descheduler))


def parse_events(
    raw: Any,
    *,
    start: str | None = None,
    now_ms: int = 0,
    first_number: int = 1,
    limits: Limits = DEFAULT_LIMITS,
    warnings: list[str] | None = None,
    settings: Settings = _DEFAULT_SETTINGS,
) -> list[Event]:
    """Reads events that are added to a scenario.

    In the order written. One without `at` happens at `now_ms`; the caller decides about the past.
    """
    reading = Reading(limits, start)
    reading.checker.store_secrets, reading.cloud = settings.store_secrets, settings.managed
    reading.checker.omissions = Omissions(settings.kinds, settings.release)
    timeline = read_events(raw, "events", reading, now_ms, first_number)
    check_size(ClusterSpec(), timeline, "events", reading)
    reading.warnings += without_superseded(reading.deschedulers.added_later(), settings.descheduler)
    reading.finish(warnings)
    return timeline


def parse_expectations(raw: Any, *, start: str | None = None, limits: Limits = DEFAULT_LIMITS) -> list[Expectation]:
    reading = Reading(limits, start)
    expectations = _read_expectations(raw, reading)
    reading.finish(None)
    return expectations


def parse_settings(raw: Any, base: Settings = _DEFAULT_SETTINGS, *, warnings: list[str] | None = None) -> Settings:
    """`base` with the settings in `raw` laid over it. A null puts one back to its default."""
    reading = Reading(DEFAULT_LIMITS)
    settings = _read_settings(raw, base, reading)
    if settings.autoscaler != base.autoscaler:
        reading.warnings += flag_warnings(settings.autoscaler)
    reading.finish(warnings)
    return settings


def _read_start(raw: Any, reading: Reading) -> str | None:
    if raw is None:
        return None
    text = raw.isoformat() if isinstance(raw, datetime) else raw if isinstance(raw, str) else shown(raw)
    # After a fault here, any start keeps the timeline's timestamps from being blamed as well.
    return format_timestamp(reading.attempt("start", parse_timestamp, text) or 0)


def _read_settings(raw: Any, base: Settings, reading: Reading) -> Settings:
    if raw is None:
        return base
    values = reading.fields(raw, Settings, "settings", also=("kubernetes",))
    if not isinstance(raw, dict):
        return base
    if (version := raw.get("kubernetes")) is not None:
        release = reading.attempt("settings.kubernetes", release_named, version, reading.warnings)
        values["kubernetes"] = release.version if release else None
    resets = {field.attribute: field.default for key, field in wire_fields(Settings).items() if raw.get(key, 0) is None}
    if scheduler := values.get("scheduler"):
        release = replace(base, **(resets | values)).release
        reading.attempt("settings.scheduler", resolve_profiles, scheduler, reading.warnings, "", release)
        values["scheduler"] = without_process_settings(scheduler)
    check_instance_types(values.get("instance_types", []), reading)
    check_kinds(values.get("kinds", []), reading)
    if (flags := values.get("autoscaler")) is not None:
        check_flags(flags, reading)
        values["autoscaler"] = laid_over(base.autoscaler, flags, raw["autoscaler"])
    if karpenter := values.get("karpenter"):
        values["karpenter"] = with_given(base.karpenter, karpenter, raw)
    if descheduler := values.get("descheduler"):
        if descheduler.interval_ms < 1000:
            reading.refuse("settings.descheduler.interval", "must be at least 1s")
        if descheduler.policy is not None:
            check_policy(descheduler.policy, "settings.descheduler.policy", reading)
    settings = replace(base, **(resets | values))
    if settings.node_repair and settings.repair is None:
        reading.warnings.append("settings.nodeRepair does nothing without settings.cloud, so no node is repaired.")
    return settings


def _read_expectations(raw: Any, reading: Reading) -> list[Expectation]:
    expectations = []
    for index, each in enumerate(reading.items(raw, "expect", "expectations")):
        path = f"expect[{index}]"
        if (expectation := reading.struct(each, Expectation, path)) is REFUSED:
            continue
        _check_expectation(expectation, each, path, reading)
        if expectation.workload is not None:
            workload = reading.attempt(f"{path}.workload", parse_workload, expectation.workload)
            expectation = replace(expectation, workload=workload)
        expectations.append(expectation)
    return expectations


def _check_expectation(expectation: Expectation, raw: Json, path: str, reading: Reading) -> None:
    given = {key for key, value in raw.items() if value is not None}
    if {"workload", "selector"} <= given or given.isdisjoint(("workload", "selector", "namespace")):
        reading.refuse(path, "needs a workload or a selector, not both, or else just a namespace")
    reading.check_selector(expectation.selector, path)
    reading.check_namespace(expectation.namespace, path)
    if "at" in given and given & {"from", "to"}:
        reading.refuse(f"{path}.at", "cannot be used together with from or to")
    if expectation.to_ms is not None and expectation.to_ms < (expectation.from_ms or 0):
        reading.refuse(f"{path}.to", "is before from")
    if given.isdisjoint(_ASSERTIONS):
        reading.refuse(path, f"asserts nothing: it needs one of {', '.join(_ASSERTIONS)}")
    for key in ("serving", "ready", "pending", "skew"):
        if (bounds := getattr(expectation, key)) is not None:
            _check_bounds(bounds, raw[key], f"{path}.{key}", reading)


def _check_bounds(bounds: Bounds | SkewBounds, raw: Json, path: str, reading: Reading) -> None:
    if raw.get("min") is None and raw.get("max") is None:
        reading.refuse(path, "needs min or max")
    elif bounds.min is not None and type(bounds.min) is type(bounds.max):
        least, most = (float(str(bound).rstrip("%")) for bound in (bounds.min, bounds.max))
        if least > most:
            reading.refuse(f"{path}.min", "is more than max")
    if isinstance(bounds, SkewBounds):
        reading.check_format(bounds.key, LABEL_KEY, f"{path}.key")
