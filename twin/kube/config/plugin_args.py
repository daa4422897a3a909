"""The arguments of kube-scheduler's plugins, with upstream's defaults and checks."""

from __future__ import annotations

from itertools import pairwise
from typing import Annotated, Any, Literal

from msgspec import Meta
from msgspec.structs import replace

from twin.kube.decoding import REFUSED, Decoder
from twin.kube.podspec import NodeAffinity, TopologySpreadConstraint
from twin.kube.shared import Api, Json
from twin.kube.validation.placement import check_distinct_constraints
from twin.kube.validation.report import Report
from twin.kube.validation.values import LABEL_KEY
from twin.kube.validation.walk import cleaner

Percent = Annotated[int, Meta(ge=0, le=100)]


class WeightedResource(Api, frozen=True):
    name: str = ""
    weight: Percent = 1


_CPU_AND_MEMORY = (WeightedResource(name="cpu"), WeightedResource(name="memory"))


class ShapePoint(Api, frozen=True):
    utilization: Percent = 0
    score: Annotated[int, Meta(ge=0, le=10)] = 0


class Shape(Api, frozen=True):
    shape: tuple[ShapePoint, ...] = ()


class ScoringStrategy(Api, frozen=True, kw_only=True):
    type: Literal["LeastAllocated", "MostAllocated", "RequestedToCapacityRatio"]
    resources: tuple[WeightedResource, ...] = _CPU_AND_MEMORY
    requested_to_capacity_ratio: Shape | None = None


class FitArgs(Api, frozen=True):
    scoring_strategy: ScoringStrategy = ScoringStrategy(type="LeastAllocated")
    ignored_resources: tuple[str, ...] = ()
    ignored_resource_groups: tuple[str, ...] = ()

    @property
    def strategy(self) -> str:
        return self.scoring_strategy.type

    @property
    def resources(self) -> tuple[WeightedResource, ...]:
        return self.scoring_strategy.resources

    @property
    def shape(self) -> tuple[ShapePoint, ...]:
        """Scores run from 0 to 10, as in the configuration."""
        return (self.scoring_strategy.requested_to_capacity_ratio or Shape()).shape


class BalancedArgs(Api, frozen=True):
    resources: tuple[WeightedResource, ...] = _CPU_AND_MEMORY


class SpreadArgs(Api, frozen=True):
    defaulting_type: Literal["System", "List"] = "System"
    default_constraints: tuple[TopologySpreadConstraint, ...] = ()


class NodeAffinityArgs(Api, frozen=True):
    added_affinity: NodeAffinity = NodeAffinity()


class InterPodAffinityArgs(Api, frozen=True):
    hard_pod_affinity_weight: Percent = 1
    ignore_preferred_terms_of_existing_pods: bool = False


class PreemptionArgs(Api, frozen=True):
    min_candidate_nodes_percentage: Percent = 10
    min_candidate_nodes_absolute: Annotated[int, Meta(ge=0)] = 100


# plugin -> (field of the profile, its type)
ARGUMENTS: dict[str, tuple[str, type[Api]]] = {
    "NodeResourcesFit": ("fit", FitArgs),
    "NodeResourcesBalancedAllocation": ("balanced", BalancedArgs),
    "PodTopologySpread": ("spread", SpreadArgs),
    "NodeAffinity": ("node_affinity", NodeAffinityArgs),
    "InterPodAffinity": ("inter_pod_affinity", InterPodAffinityArgs),
    "DefaultPreemption": ("preemption_args", PreemptionArgs),
}


def read_arguments(plugin: str, raw: Json, path: str, decoder: Decoder) -> Any:
    """Reads a plugin's arguments. Faults go to the decoder; the result counts only if there are none."""
    known_faults = len(decoder.faults)
    arguments = decoder.struct(raw, ARGUMENTS[plugin][1], path, also=("apiVersion", "kind"))
    if arguments is REFUSED or len(decoder.faults) > known_faults:
        return REFUSED
    match arguments:
        case FitArgs():
            _check_fit(arguments, path, decoder)
            strategy = replace(arguments.scoring_strategy, resources=_defaulted(arguments.resources))
            return replace(arguments, scoring_strategy=strategy)
        case BalancedArgs():
            resources = _defaulted(arguments.resources)
            if any(r.weight != 1 for r in resources) or len({r.name for r in resources}) < len(resources):
                decoder.refuse(f"{path}.resources", "each resource is listed once here, with weight 1")
            return BalancedArgs(resources=resources)
        case SpreadArgs():
            _check_spread(arguments, raw, path, decoder)
        case NodeAffinityArgs():
            _check_added_affinity(arguments.added_affinity, raw, path, decoder)
        case PreemptionArgs(min_candidate_nodes_percentage=0, min_candidate_nodes_absolute=0):
            decoder.refuse(path, "minCandidateNodesPercentage and minCandidateNodesAbsolute cannot both be 0")
    return arguments


def _defaulted(resources: tuple[WeightedResource, ...]) -> tuple[WeightedResource, ...]:
    return tuple(replace(resource, weight=resource.weight or 1) for resource in resources) or _CPU_AND_MEMORY


def _check_fit(fit: FitArgs, path: str, decoder: Decoder) -> None:
    for name in fit.ignored_resources:
        if problem := LABEL_KEY.problem(name):
            decoder.refuse(f"{path}.ignoredResources", problem)
    for name in fit.ignored_resource_groups:
        if problem := "a group has no '/' in it" if "/" in name else LABEL_KEY.problem(name):
            decoder.refuse(f"{path}.ignoredResourceGroups", problem)
    at = f"{path}.scoringStrategy.requestedToCapacityRatio"
    if fit.strategy != "RequestedToCapacityRatio" and fit.scoring_strategy.requested_to_capacity_ratio is None:
        return
    if not fit.shape:
        decoder.refuse(f"{at}.shape", "needs at least one point")
    elif any(left.utilization >= right.utilization for left, right in pairwise(fit.shape)):
        decoder.refuse(f"{at}.shape", "utilization must rise from point to point")


def _check_spread(spread: SpreadArgs, raw: Json, path: str, decoder: Decoder) -> None:
    at = f"{path}.defaultConstraints"
    if spread.defaulting_type == "System" and spread.default_constraints:
        decoder.refuse(f"{path}.defaultingType", "must be List when there are defaultConstraints")
    report = Report("KubeSchedulerConfiguration", stored=False)
    for index, constraint in enumerate(spread.default_constraints):
        if constraint.label_selector is not None:
            decoder.refuse(f"{at}[{index}].labelSelector", "must be left out: it is worked out for each pod")
        if constraint.topology_key and (problem := LABEL_KEY.problem(constraint.topology_key)):
            decoder.refuse(f"{at}[{index}].topologyKey", problem)
        checked = {
            key: raw["defaultConstraints"][index].get(key) for key in ("maxSkew", "topologyKey", "whenUnsatisfiable")
        }
        cleaner("TopologySpreadConstraint")(checked, (((), at), index), report)
    if spread.default_constraints:
        check_distinct_constraints(raw, "defaultConstraints", ((), path), report)
    _pass_on(report, decoder)


def _check_added_affinity(affinity: NodeAffinity, raw: Json, path: str, decoder: Decoder) -> None:
    report = Report("KubeSchedulerConfiguration", stored=False)
    cleaner("NodeAffinity")(raw.get("addedAffinity") or {}, ((), f"{path}.addedAffinity"), report)
    _pass_on(report, decoder)
    terms = (
        *(affinity.required.node_selector_terms if affinity.required else ()),
        *(t.preference for t in affinity.preferred),
    )
    if not report.faults and not all(requirement.parses() for term in terms for requirement in term.match_expressions):
        decoder.refuse(f"{path}.addedAffinity", "has a value that is no label value, or no number for Gt or Lt")


def _pass_on(report: Report, decoder: Decoder) -> None:
    for path, message in report.faults.items():
        decoder.refuse(path, message)
