"""Verdicts, summaries, comparisons, reasons and fixes."""

from typing import Annotated

from litestar import get
from litestar.params import PathParameter, QueryParameter

from twin.results.drills import Diff, Remedies, SummaryRow, Verdict, Why
from twin.results.views import DEFAULT_PAGE, Page
from twin.service import drills
from twin_api.http.parameters import SCENARIO, At, Cursor, Limit, Run, ScenarioId

TAGS = ["Drills"]

Ended = Annotated[bool, QueryParameter(description="Close expectations that have no `to` now, settled or not.")]
Other = Annotated[str, PathParameter(description="The `id` of the scenario to compare with, such as a fork.")]
PodPart = Annotated[str, PathParameter(description="Of the pod.")]
Fixes = Annotated[bool, QueryParameter(description="With `false`, nothing is tried, which is much quicker.")]
Index = Annotated[int, PathParameter(description="The expectation's place among the verdict's items, from 0.")]


@get(f"{SCENARIO}/verdict", operation_id="getVerdict", summary="Judge the expectations", tags=TAGS)
async def verdict(runner: Run, scenario_id: ScenarioId, ended: Ended = False) -> Verdict:
    return await runner.read(drills.verdict, scenario_id, ended=ended)


@get(f"{SCENARIO}/summary", operation_id="getSummary", summary="How each workload fared", tags=TAGS)
async def summary(
    runner: Run, scenario_id: ScenarioId, limit: Limit = DEFAULT_PAGE, cursor: Cursor = None
) -> Page[SummaryRow]:
    return await runner.read(drills.summary, scenario_id, limit=limit, cursor=cursor)


@get(f"{SCENARIO}/diff/{{other:str}}", operation_id="getDiff", summary="Compare two scenarios", tags=TAGS)
async def diff(runner: Run, scenario_id: ScenarioId, other: Other) -> Diff:
    # In a worker even if this scenario is small, since the other may not be.
    return await runner.work(drills.diff, scenario_id, other)


@get(
    f"{SCENARIO}/pods/{{namespace:str}}/{{name:str}}/why",
    operation_id="explainPod",
    summary="Why a pod is as it is, and the changes that would place it",
    tags=TAGS,
)
async def why(
    runner: Run, scenario_id: ScenarioId, namespace: PodPart, name: PodPart, at: At = None, fixes: Fixes = True
) -> Why:
    run = runner.work if fixes else runner.read
    return await run(drills.why, scenario_id, namespace, name, at=at, fixes=fixes)


@get(
    f"{SCENARIO}/expectations/{{index:int}}/fixes",
    operation_id="fixExpectation",
    summary="The changes that would make a failed expectation hold",
    tags=TAGS,
)
async def expectation_fixes(runner: Run, scenario_id: ScenarioId, index: Index) -> Remedies:
    return await runner.work(drills.expectation_fixes, scenario_id, index)


HANDLERS = [verdict, summary, diff, why, expectation_fixes]
