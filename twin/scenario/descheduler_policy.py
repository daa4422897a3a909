"""A `descheduler/v1alpha2` DeschedulerPolicy, with upstream's defaults."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from msgspec import field

from twin.kube.decoding import REFUSED, Decoder
from twin.kube.faults import InvalidInput, refusal, shown, suggestion
from twin.kube.selectors import LabelSelector, parse_selector
from twin.kube.shared import Api, Json
from twin.kube.validation.values import choice_problem
from twin.scenario.fields import Count
from twin.scenario.times import parse_duration

_OPERATORS = ("In", "NotIn", "Exists", "DoesNotExist")
Protection = Literal[
    "PodsWithLocalStorage",
    "DaemonSetPods",
    "SystemCriticalPods",
    "FailedBarePods",
    "PodsWithPVC",
    "PodsWithoutPDB",
    "PodsWithResourceClaims",
]
AffinityType = Literal[
    "requiredDuringSchedulingIgnoredDuringExecution", "preferredDuringSchedulingIgnoredDuringExecution"
]


class PriorityThreshold(Api, frozen=True):
    value: int | None = None
    name: str = ""


class PodProtections(Api, frozen=True):
    default_disabled: tuple[Protection, ...] = ()
    extra_enabled: tuple[Protection, ...] = ()


class EvictorArgs(Api, frozen=True):
    node_selector: str = ""
    node_fit: bool = False
    label_selector: LabelSelector | None = None
    namespace_label_selector: LabelSelector | None = None
    priority_threshold: PriorityThreshold = PriorityThreshold()
    min_replicas: Count = 0
    min_pod_age_ms: int | None = None
    no_eviction_policy: Literal["Preferred", "Mandatory"] = "Preferred"
    pod_protections: PodProtections = PodProtections()
    evict_local_storage_pods: bool = False
    evict_daemon_set_pods: bool = False
    evict_system_critical_pods: bool = False
    evict_failed_bare_pods: bool = False
    ignore_pvc_pods: bool = False
    ignore_pods_without_pdb: bool = field(default=False, name="ignorePodsWithoutPDB")

    def protections(self) -> set[Protection]:
        switches: dict[Protection, bool] = {
            "PodsWithLocalStorage": not self.evict_local_storage_pods,
            "DaemonSetPods": not self.evict_daemon_set_pods,
            "SystemCriticalPods": not self.evict_system_critical_pods,
            "PodsWithPVC": self.ignore_pvc_pods,
            "PodsWithoutPDB": self.ignore_pods_without_pdb,
        }
        listed = self.pod_protections
        return {name for name, on in switches.items() if on}.union(listed.extra_enabled) - {*listed.default_disabled}


class Namespaces(Api, frozen=True):
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()


class DeschedulerStrategy(Api, frozen=True):
    """Each subclass has the name of its plugin."""

    namespaces: Namespaces = Namespaces()
    label_selector: LabelSelector | None = None


class RemovePodsViolatingTopologySpreadConstraint(DeschedulerStrategy, frozen=True):
    constraints: tuple[Literal["DoNotSchedule", "ScheduleAnyway"], ...] = ()
    topology_balance_node_fit: bool = True


class RemoveDuplicates(DeschedulerStrategy, frozen=True):
    exclude_owner_kinds: tuple[str, ...] = ()


class RemovePodsViolatingNodeTaints(DeschedulerStrategy, frozen=True):
    include_prefer_no_schedule: bool = False
    excluded_taints: tuple[str, ...] = ()
    included_taints: tuple[str, ...] = ()


class RemovePodsViolatingNodeAffinity(DeschedulerStrategy, frozen=True):
    node_affinity_type: tuple[AffinityType, ...] = ("requiredDuringSchedulingIgnoredDuringExecution",)


class RemovePodsViolatingInterPodAntiAffinity(DeschedulerStrategy, frozen=True):
    pass


class DeschedulerProfile(NamedTuple):
    evictor: EvictorArgs
    deschedule: tuple[DeschedulerStrategy, ...] = ()
    balance: tuple[DeschedulerStrategy, ...] = ()


class Scope(Api, frozen=True):
    node_selector: str = ""
    max_no_of_pods_to_evict_per_node: Count | None = None
    max_no_of_pods_to_evict_per_namespace: Count | None = None
    max_no_of_pods_to_evict_total: Count | None = None


class Policy(NamedTuple):
    scope: Scope
    profiles: tuple[DeschedulerProfile, ...]


_REBALANCE = RemovePodsViolatingTopologySpreadConstraint(constraints=("DoNotSchedule", "ScheduleAnyway"))
DEFAULT_POLICY = Policy(Scope(), (DeschedulerProfile(EvictorArgs(), balance=(_REBALANCE,)),))

_EVICTOR = "DefaultEvictor"
_BALANCE = (RemovePodsViolatingTopologySpreadConstraint, RemoveDuplicates)
_ARGS: dict[str, type[Api]] = {_EVICTOR: EvictorArgs} | {
    kind.__name__: kind for kind in DeschedulerStrategy.__subclasses__()
}
_NOT_MODELLED = (
    "LowNodeUtilization",
    "HighNodeUtilization",
    "PodLifeTime",
    "RemoveFailedPods",
    "RemovePodsHavingTooManyRestarts",
)
_OF_NO_BEARING = ("metricsCollector", "metricsProviders", "evictionFailureEventNotification", "gracePeriodSeconds")


class _PluginSet(Api, frozen=True):
    enabled: tuple[str, ...] = ()
    disabled: tuple[str, ...] = ()


class _Plugins(Api, frozen=True):
    deschedule: _PluginSet = _PluginSet()
    balance: _PluginSet = _PluginSet()


class _PluginConfig(Api, frozen=True, kw_only=True):
    name: str
    args: Json = {}


class _Profile(Api, frozen=True):
    name: str = ""
    plugin_config: tuple[_PluginConfig, ...] = ()
    plugins: Json = {}


class _Document(Scope, frozen=True, kw_only=True):
    api_version: Literal["descheduler/v1alpha2"] = "descheduler/v1alpha2"
    kind: Literal["DeschedulerPolicy"] = "DeschedulerPolicy"
    profiles: tuple[_Profile, ...]


def parse_policy(raw: Json | None, warnings: list[str] | None = None) -> Policy:
    """Reads a DeschedulerPolicy. With None, the default: rebalance hard and soft spread. Raises InvalidInput."""
    if raw is None:
        return DEFAULT_POLICY
    if "strategies" in raw:
        raise refusal(
            "strategies", "belongs to descheduler/v1alpha1, which was removed: write profiles, as in v1alpha2"
        )
    reader = _Reader([] if warnings is None else warnings)
    document = reader.struct(raw, _Document, "", also=("metadata", *_OF_NO_BEARING))
    if document is not REFUSED:
        reader.check_selector(document.node_selector, "nodeSelector")
        profiles = tuple(reader.profile(each, f"profiles[{index}]") for index, each in enumerate(document.profiles))
    if reader.faults:
        raise InvalidInput(reader.faults)
    return Policy(document, profiles)


class _Reader(Decoder):
    def __init__(self, warnings: list[str]) -> None:
        super().__init__([], read_time=lambda _, raw: parse_duration(raw))
        self.warnings = warnings

    def profile(self, profile: _Profile, path: str) -> DeschedulerProfile:
        args = {}
        for index, config in enumerate(profile.plugin_config):
            if self._is_modelled(config.name, f"{path}.pluginConfig[{index}].name"):
                args[config.name] = self._args(config, f"{path}.pluginConfig[{index}].args")
        other_points = ("presort", "sort", "filter", "preevictionfilter", "preEvictionFilter")
        plugins = self.struct(profile.plugins, _Plugins, f"{path}.plugins", also=other_points)
        return DeschedulerProfile(
            args.get(_EVICTOR, EvictorArgs()),
            self._strategies(plugins.deschedule, "deschedule", args, path),
            self._strategies(plugins.balance, "balance", args, path),
        )

    def _strategies(
        self, plugins: _PluginSet, point: str, args: dict[str, Any], path: str
    ) -> tuple[DeschedulerStrategy, ...]:
        strategies = []
        for index, name in enumerate(plugins.enabled):
            where = f"{path}.plugins.{point}.enabled[{index}]"
            if name in _NOT_MODELLED:
                self.warnings.append(f"The descheduler plugin {name} is not modelled, and evicts nothing.")
            if not self._is_modelled(name, where):
                continue
            home = "filter" if name == _EVICTOR else "balance" if _ARGS[name] in _BALANCE else "deschedule"
            if home != point:
                self.refuse(where, f"{name} belongs under plugins.{home}")
            elif name not in args:
                self.warnings.append(f"The real descheduler needs a pluginConfig entry for {name}; defaults are used.")
            strategies.append(args.get(name) or _ARGS[name]())
        return tuple(strategy for strategy in strategies if isinstance(strategy, DeschedulerStrategy))

    def _is_modelled(self, name: str, path: str) -> bool:
        if name not in _ARGS and name not in _NOT_MODELLED:
            self.refuse(path, f"{shown(name)} is not a descheduler plugin{suggestion(name, [*_ARGS, *_NOT_MODELLED])}")
        return name in _ARGS

    def _args(self, config: _PluginConfig, path: str) -> Any:
        args = self.struct(config.args, _ARGS[config.name], path, also=("apiVersion", "kind"))
        self._check_operators(args.label_selector, f"{path}.labelSelector")
        if isinstance(args, EvictorArgs):
            self.check_selector(args.node_selector, f"{path}.nodeSelector")
            self._check_operators(args.namespace_label_selector, f"{path}.namespaceLabelSelector")
            if args.priority_threshold.name and args.priority_threshold.value is not None:
                self.refuse(f"{path}.priorityThreshold", "takes a name or a value, not both")
        elif args.namespaces.include and args.namespaces.exclude:
            self.refuse(f"{path}.namespaces", "takes include or exclude, not both")
        return args

    def _check_operators(self, selector: LabelSelector | None, path: str) -> None:
        for index, requirement in enumerate(selector.match_expressions if selector else ()):
            if requirement.operator not in _OPERATORS:
                self.refuse(
                    f"{path}.matchExpressions[{index}].operator", choice_problem(requirement.operator, _OPERATORS)
                )

    def check_selector(self, text: str, path: str) -> None:
        try:
            parse_selector(text)
        except ValueError as error:
            self.refuse(path, str(error))
