"""What the web page draws, and the report."""

from typing import Annotated

from litestar import MediaType, Response, get
from litestar.params import QueryParameter

from twin.kube.selectors import ZONE
from twin.report.layout import Layout, NodeState
from twin.report.outline import Outline
from twin.results.views import Page
from twin.service import report
from twin_api.http.parameters import SCENARIO, At, Run, ScenarioId
from twin_api.routes.queries import LabelKey
from twin_api.web.examples import Example, bundled_examples

TAGS = ["Page and report"]


@get("/v1/examples", operation_id="listExamples", summary="List the bundled example scenarios", tags=TAGS)
async def examples() -> Page[Example]:
    return Page(items=bundled_examples())


@get(f"{SCENARIO}/outline", operation_id="getOutline", summary="A scenario's events and workloads, in brief", tags=TAGS)
async def outline(runner: Run, scenario_id: ScenarioId) -> Outline:
    return await runner.read(report.outline, scenario_id)


@get(f"{SCENARIO}/layout", operation_id="getLayout", summary="Nodes and pods by domain, at any size", tags=TAGS)
async def layout(
    runner: Run,
    scenario_id: ScenarioId,
    at: At = None,
    key: LabelKey = ZONE,
    pods: Annotated[bool, QueryParameter(description="False counts no pods, which is quick in any cluster.")] = True,
    workload: Annotated[str | None, QueryParameter(description="Count only the pods of this `kind/name`.")] = None,
    namespace: Annotated[str, QueryParameter(description="The namespace of `workload`.")] = "default",
    domain: Annotated[str | None, QueryParameter(description="List only nodes with this value of `key`.")] = None,
    in_state: Annotated[NodeState | None, QueryParameter(name="state", description="List only nodes in it.")] = None,
    search: Annotated[str, QueryParameter(description="List only nodes whose name holds this text.")] = "",
) -> Layout:
    focus = {"pods": pods, "workload": workload, "namespace": namespace, "domain": domain, "state": in_state}
    return await runner.read(report.layout, scenario_id, at=at, key=key, search=search, **focus)


@get(
    f"{SCENARIO}/report",
    operation_id="getReport",
    summary="The report, as one HTML file",
    tags=TAGS,
    media_type=MediaType.HTML,
)
async def download(
    runner: Run,
    scenario_id: ScenarioId,
    ended: Annotated[bool, QueryParameter(description="Judge as if the run were over, as for the verdict.")] = False,
) -> Response[str]:
    html = await runner.work(report.report, scenario_id, ended=ended)
    return Response(
        html, media_type=MediaType.HTML, headers={"Content-Disposition": 'attachment; filename="report.html"'}
    )


HANDLERS = [examples, outline, layout, download]
