"""The `twin import` command."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from twin.cli.output.progress import progress
from twin.cli.output.scenario_file import check_scenario_file, write_scenario_file
from twin.kube.shared import Json
from twin.kube.wording import counted
from twin.report.console import terminal

if TYPE_CHECKING:
    from twin.importers.content import Content


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True, allow_dash=True, path_type=Path), metavar="PATH...")
@click.option("-o", "--output", required=True, type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
              help="The scenario to write: FILE.json or FILE.yaml; - for JSON on standard output.")  # fmt: skip
@click.option("--context", metavar="NAME", help="Read this live cluster through kubectl, which only gets.")
@click.option("-n", "--namespace", metavar="NAME", help="The namespace of objects that name none.  [default: default]")
@click.option("--from", "from_", metavar="TIME", help="Start a recording here: a timestamp, or a duration into it.")
@click.option("--to", metavar="TIME", help="End a recording here.")
@click.option("--causes-only", is_flag=True, help="Keep what people and machines did; the twin works out the effects.")
@click.option("--store-secrets", is_flag=True, help="Hide nothing: keep Secrets, environment values and commands.")
@click.option("--name", help="The scenario's name.  [default: that of its file]")
def import_(
    paths: tuple[Path, ...],
    output: Path,
    context: str | None,
    namespace: str | None,
    from_: str | None,
    to: str | None,
    causes_only: bool,
    store_secrets: bool,
    name: str | None,
) -> None:
    """Turn manifests, a dump or a recording into a scenario.

    A PATH is a file, a folder, an archive, or - for standard input; its format is told from its content. An audit log
    (Kubernetes' own, or an export from EKS, GKE or AKS) or watch streams need a snapshot too, from before or after.
    Values that may be secret are hidden.

    \b
    Examples:
      twin import --context prod -o prod.json
      helm template shop ./chart | twin import nodes.json - -n shop -o shop.yaml
      twin import dump.json audit.log --from 2026-03-01T02:00:00Z -o incident.json
    """
    from twin.importers.gaps import gaps_among
    from twin.importers.namespaces import check_namespace
    from twin.importers.recordings import Cut, import_content
    from twin.importers.snapshot import parse_imported

    _check_arguments(paths, output, context)
    check_namespace(namespace, "--namespace")
    with progress("Importing") as show:
        content = _read(paths, context)
        content.namespace, content.store_secrets = namespace, store_secrets
        show(0, None, "working out the scenario")
        name = name or (output.stem if output.suffix else "imported")
        scenario = import_content(content, Cut(from_, to, causes_only), name=name)
        warnings = parse_imported(scenario).warnings if "timeline" in scenario else scenario.get("warnings", ())
        write_scenario_file(scenario, output)
    terminal.warn(*warnings)
    for line in _summary(content, scenario, output):
        terminal.note(line) if str(output) == "-" else terminal.say(line)
    if gaps := gaps_among(warnings):
        terminal.note(f"INCOMPLETE  The input has {counted(len(gaps), 'gap')}: the warnings say how to get the rest.")


def _check_arguments(paths: tuple[Path, ...], output: Path, context: str | None) -> None:
    if not paths and context is None:
        raise click.UsageError("name the files to import, or a live cluster with --context")
    check_scenario_file(output)
    if str(output) != "-" and output.exists() and any(str(path) != "-" and path.samefile(output) for path in paths):
        raise click.UsageError(f"{output} is one of the inputs, and would be overwritten")


def _read(paths: tuple[Path, ...], context: str | None) -> Content:
    from twin.importers.live import read_context
    from twin.importers.reader import read_inputs

    if not paths:
        return read_context(context)
    content = read_inputs(paths)
    if context is not None:
        live = read_context(context)
        content.objects += live.objects
        content.warnings += live.warnings
        content.listed_kinds |= live.listed_kinds
    return content


def _summary(content: Content, scenario: Json, output: Path) -> list[str]:
    read = {"objects": len(content.objects), "audit entries": len(content.audit), "watch events": len(content.watch)}
    kinds = Counter(manifest["kind"] for manifest in scenario["cluster"]["objects"])
    lines = [
        f"Read {', '.join(f'{count:,} {what}' for what, count in read.items() if count) or 'no objects'}.",
        f"Cluster: {_tally(kinds) or 'empty'}.",
    ]
    if cloud := scenario.get("settings", {}).get("cloud"):
        lines.append(f"Cloud: {cloud}, as the nodes show. settings.cloud can say otherwise.")
    if "timeline" in scenario:
        lines += _timeline_summary(scenario)
    return lines if str(output) == "-" else [*lines, f"Wrote {output}."]


def _timeline_summary(scenario: Json) -> list[str]:
    from twin.scenario.times import format_duration

    timeline = scenario["timeline"]
    causes = [event for event in timeline if event["action"] != "observe"]
    span = format_duration(round(timeline[-1]["at"]) * 1000 if timeline else 0)
    effects = (
        counted(len(timeline) - len(causes), "effect") if scenario.get("recording") else "effects left to the twin"
    )
    lines = [f"Recording: {span} from {scenario['start']}, with {counted(len(causes), 'cause')} and {effects}."]
    for actor, _ in Counter(event["actor"] for event in causes).most_common(10):
        lines.append(f"  {actor}: {_tally(Counter(event['action'] for event in causes if event['actor'] == actor))}")
    return lines


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{count:,} {what}" for what, count in counts.most_common())
