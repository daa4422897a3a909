"""Expectations, verdicts, summaries, comparisons, reasons and fixes."""

from typing import Annotated

from litestar import Router, get, post
from litestar.params import PathParameter, QueryParameter

from twin.results.drills import Diff, Remedies, SummaryRow, Verdict, Why
from twin.results.views import ExpectationsRequest, Json, Page
from twin.service import drills
from twin.service.core import Service
from twin_api import samples
from twin_api.http.parameters import At, Ended, IdempotencyKey, Keywords, Name
from twin_api.http.scenario import SCENARIO, InjectedScenario

Other = Annotated[str, PathParameter(description="The `id` of the scenario to compare with, such as a fork.")]
PodPart = Annotated[str, PathParameter(description="Of the pod.")]
Fixes = Annotated[bool, QueryParameter(description="With `false`, nothing is tried, which is much quicker.")]
Index = Annotated[int, PathParameter(description="The expectation's place among the verdict's items, from 0.")]


@post(
    "/expectations",
    operation_id="addExpectations",
    summary="Add expectations; the past is judged too",
    opt={"body": ExpectationsRequest, "example": samples.EXPECTATIONS, "items": "Expectation"},
)
async def expect(scenario: InjectedScenario, key: IdempotencyKey = None) -> Page[Json]:
    return await scenario.change(Service.add_expectations, key)


@get("/verdict", operation_id="getVerdict", summary="Judge the expectations")
async def verdict(scenario: InjectedScenario, ended: Ended = False) -> Verdict:
    return await scenario.read(drills.verdict, ended=ended)


@get("/summary", operation_id="getSummary", summary="How each workload fared", lenient=("workload", "selector"))
async def summary(
    scenario: InjectedScenario, filters: Keywords, paging: Keywords, name: Name = None
) -> Page[SummaryRow]:
    return await scenario.read(drills.summary, name=name, **filters, **paging)


@get("/diff/{other:str}", operation_id="getDiff", summary="Compare two scenarios")
async def diff(scenario: InjectedScenario, other: Other) -> Diff:
    # In a worker even if this scenario is small, since the other may not be.
    return await scenario.work(drills.diff, other)


@get(
    "/pods/{namespace:str}/{name:str}/why",
    operation_id="explainPod",
    summary="Why a pod is as it is, and the changes that would place it",
)
async def why(scenario: InjectedScenario, namespace: PodPart, name: PodPart, at: At = None, fixes: Fixes = True) -> Why:
    return await (scenario.work if fixes else scenario.read)(drills.why, namespace, name, at=at, fixes=fixes)


@get(
    "/expectations/{index:int}/fixes",
    operation_id="fixExpectation",
    summary="The changes that would make a failed expectation hold",
)
async def expectation_fixes(scenario: InjectedScenario, index: Index) -> Remedies:
    return await scenario.work(drills.expectation_fixes, index)


router = Router(SCENARIO, route_handlers=[expect, verdict, summary, diff, why, expectation_fixes], tags=["Drills"])
