"""Questions about any moment of a scenario."""

from typing import Annotated

from litestar import get
from litestar.params import PathParameter, QueryParameter

from twin.kube.selectors import HOSTNAME
from twin.results.drills import Point, WorkloadRow
from twin.results.views import DEFAULT_PAGE, DecisionDetail, DecisionView, NodeView, Page, PodView
from twin.service import queries
from twin_api.http.parameters import SCENARIO, At, Cursor, From, Limit, Run, ScenarioId

TAGS = ["Queries"]

AnyNamespace = Annotated[str | None, QueryParameter(description="The default is every namespace.")]
Namespace = Annotated[str, QueryParameter(description="The namespace of the workload or selector.")]
Workload = Annotated[str | None, QueryParameter(description="`kind/name`, such as `deployment/web` or `sts/db`.")]
Selector = Annotated[
    str | None, QueryParameter(description="A pod selector such as `app=web`, in place of `workload`.")
]
Name = Annotated[str | None, QueryParameter(description="An exact name.")]
LabelKey = Annotated[str, QueryParameter(description="The node label whose values are the domains.")]
Step = Annotated[str | None, QueryParameter(description="A duration. Without it, there is a point at each change.")]
Outcome = Annotated[str | None, QueryParameter(description="`scheduled`, `unschedulable` or `preempting`.")]


@get(f"{SCENARIO}/workloads", operation_id="listWorkloads", summary="List workloads and their counts", tags=TAGS)
async def workloads(
    runner: Run,
    scenario_id: ScenarioId,
    at: At = None,
    namespace: AnyNamespace = None,
    limit: Limit = DEFAULT_PAGE,
    cursor: Cursor = None,
) -> Page[WorkloadRow]:
    return await runner.read(queries.workloads, scenario_id, at=at, namespace=namespace, limit=limit, cursor=cursor)


@get(f"{SCENARIO}/pods", operation_id="listPods", summary="List the pods that have not finished", tags=TAGS)
async def pods(
    runner: Run,
    scenario_id: ScenarioId,
    at: At = None,
    namespace: AnyNamespace = None,
    workload: Workload = None,
    node: Name = None,
    limit: Limit = DEFAULT_PAGE,
    cursor: Cursor = None,
) -> Page[PodView]:
    filters = {"namespace": namespace, "workload": workload, "node": node}
    return await runner.read(queries.pods, scenario_id, at=at, limit=limit, cursor=cursor, **filters)


@get(f"{SCENARIO}/nodes", operation_id="listNodes", summary="List nodes", tags=TAGS)
async def nodes(
    runner: Run, scenario_id: ScenarioId, at: At = None, limit: Limit = DEFAULT_PAGE, cursor: Cursor = None
) -> Page[NodeView]:
    return await runner.read(queries.nodes, scenario_id, at=at, limit=limit, cursor=cursor)


@get(f"{SCENARIO}/distribution", operation_id="getDistribution", summary="Count pods by a node label", tags=TAGS)
async def distribution(
    runner: Run,
    scenario_id: ScenarioId,
    workload: Workload = None,
    selector: Selector = None,
    namespace: Namespace = "default",
    key: LabelKey = HOSTNAME,
    at: At = None,
) -> Point:
    subject = {"workload": workload, "selector": selector, "namespace": namespace}
    return await runner.read(queries.distribution, scenario_id, key=key, at=at, **subject)


@get(f"{SCENARIO}/distribution/history", operation_id="getHistory", summary="A distribution over time", tags=TAGS)
async def history(
    runner: Run,
    scenario_id: ScenarioId,
    workload: Workload = None,
    selector: Selector = None,
    namespace: Namespace = "default",
    key: LabelKey = HOSTNAME,
    from_: From = None,
    to: At = None,
    step: Step = None,
    limit: Limit = DEFAULT_PAGE,
    cursor: Cursor = None,
) -> Page[Point]:
    subject = {"workload": workload, "selector": selector, "namespace": namespace}
    times = {"from_": from_, "to": to, "step": step}
    return await runner.read(queries.history, scenario_id, key=key, limit=limit, cursor=cursor, **subject, **times)


@get(f"{SCENARIO}/decisions", operation_id="listDecisions", summary="The scheduler's log, oldest first", tags=TAGS)
async def decisions(
    runner: Run,
    scenario_id: ScenarioId,
    namespace: AnyNamespace = None,
    pod: Name = None,
    workload: Workload = None,
    node: Name = None,
    outcome: Outcome = None,
    from_: From = None,
    to: At = None,
    limit: Limit = DEFAULT_PAGE,
    cursor: Cursor = None,
) -> Page[DecisionView]:
    filters = {"namespace": namespace, "pod": pod, "workload": workload, "node": node, "outcome": outcome}
    return await runner.read(queries.decisions, scenario_id, from_=from_, to=to, limit=limit, cursor=cursor, **filters)


@get(f"{SCENARIO}/decisions/{{seq:int}}", operation_id="getDecision", summary="A decision, node by node", tags=TAGS)
async def decision(runner: Run, scenario_id: ScenarioId, seq: Annotated[int, PathParameter()]) -> DecisionDetail:
    return await runner.read(queries.decision, scenario_id, seq)


HANDLERS = [workloads, pods, nodes, distribution, history, decisions, decision]
