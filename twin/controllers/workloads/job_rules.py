"""What a Job's spec makes of the end of each pod, and when the Job itself has succeeded or failed."""

from __future__ import annotations

from msgspec.structs import replace

from twin.apiserver.records.jobs import IndexFailures, JobProgress
from twin.kube.jobs import FailureRule, SuccessRule, count_of, joined, parse_indexes
from twin.kube.template import PodTemplate
from twin.kube.workloads import WorkloadSpec

_FIRST_BACKOFF_MS, _LONGEST_BACKOFF_MS = 10_000, 600_000
_DEFAULT_BACKOFF_LIMIT = 6


def is_indexed(spec: WorkloadSpec) -> bool:
    return spec.completion_mode == "Indexed"


def completions_of(spec: WorkloadSpec) -> int:
    """For an Indexed Job, whose count can only be left out if it is 1."""
    return 1 if spec.completions is None else spec.completions


def waits_for_failed_pods(spec: WorkloadSpec) -> bool:
    """Whether a deleted pod is counted and replaced only once its phase is Failed."""
    return spec.pod_replacement_policy == "Failed" or spec.pod_failure_policy is not None


def deadline_ms(spec: WorkloadSpec, progress: JobProgress) -> int | None:
    if spec.active_deadline_seconds is None or progress.started_ms is None or progress.finished:
        return None
    return progress.started_ms + spec.active_deadline_seconds * 1000


def pods_wanted(spec: WorkloadSpec, progress: JobProgress, active: int) -> int:
    parallelism = 1 if spec.parallelism is None else spec.parallelism
    if progress.finished or spec.suspend:
        return 0
    if spec.completions is not None:
        return min(
            parallelism, spec.completions - progress.succeeded - count_of(progress.failed_indexes, spec.completions)
        )
    # A work queue: once one pod has found it empty, the others only finish.
    return active if progress.succeeded else parallelism


def action_for(spec: WorkloadSpec, template: PodTemplate, exit_code: int, *, is_disrupted: bool) -> str:
    """What the first rule that fits a failed pod says. `exit_code` is 0 if no container was seen to end."""
    conditions = {"Ready": "False"} | ({"DisruptionTarget": "True"} if is_disrupted else {})
    # An init container has ended well by then, unless it is a sidecar.
    ended_well = [each.name for each in template.spec.init_containers if not each.is_sidecar]

    def fits(rule: FailureRule) -> bool:
        if (codes := rule.on_exit_codes) is None:
            return any(conditions.get(found.type) == found.status for found in rule.on_pod_conditions)
        is_listed = exit_code in codes.values
        return bool(exit_code) and codes.container_name not in ended_well and is_listed == (codes.operator == "In")

    rules = spec.pod_failure_policy.rules if spec.pod_failure_policy else ()
    return next((rule.action for rule in rules if fits(rule)), "Count")


def with_success(progress: JobProgress, index: int | None) -> JobProgress:
    progress = replace(progress, succeeded=progress.succeeded + 1, failed_in_a_row=0, resume_ms=0)
    if index is None:
        return progress
    failures = {other: found for other, found in progress.index_failures.items() if other != index}
    completed = joined(progress.completed_indexes, [(index, index)])
    return replace(progress, completed_indexes=completed, index_failures=failures)


def with_failure(spec: WorkloadSpec, progress: JobProgress, index: int | None, action: str, at_ms: int) -> JobProgress:
    """`at_ms` is when the back-off begins. With a limit for each index, each has a back-off of its own."""
    counts = action != "Ignore"
    progress = replace(progress, failed=progress.failed + counts)
    if index is None or spec.backoff_limit_per_index is None:
        in_a_row = progress.failed_in_a_row + 1
        return replace(progress, failed_in_a_row=in_a_row, resume_ms=at_ms + _backoff_ms(in_a_row))
    before = progress.index_failures.get(index, IndexFailures())
    total = before.total + 1
    after = IndexFailures(counted=before.counted + counts, total=total, resume_ms=at_ms + _backoff_ms(total))
    if action == "FailIndex" or after.counted > spec.backoff_limit_per_index:
        return replace(progress, failed_indexes=joined(progress.failed_indexes, [(index, index)]))
    return replace(progress, index_failures=progress.index_failures | {index: after})


def why_failed(spec: WorkloadSpec, progress: JobProgress, now_ms: int) -> str | None:
    """The reason, if the Job has passed one of its limits."""
    limit = _DEFAULT_BACKOFF_LIMIT if spec.backoff_limit is None else spec.backoff_limit
    if progress.failed > limit and (spec.backoff_limit is not None or spec.backoff_limit_per_index is None):
        return f"it lost more pods than its backoffLimit of {limit}"
    if (due_ms := deadline_ms(spec, progress)) is not None and now_ms >= due_ms:
        return "it ran past its activeDeadlineSeconds"
    failed = count_of(progress.failed_indexes, completions_of(spec))
    if spec.max_failed_indexes is not None and failed > spec.max_failed_indexes:
        return f"more indexes failed than its maxFailedIndexes of {spec.max_failed_indexes}"
    return "some of its indexes failed" if failed and failed + progress.succeeded >= completions_of(spec) else None


def has_succeeded(spec: WorkloadSpec, progress: JobProgress, active: int) -> bool:
    if any(_is_met(rule, progress, completions_of(spec)) for rule in spec.success_policy.rules):
        return True
    return progress.succeeded > 0 and not active if spec.completions is None else progress.succeeded >= spec.completions


def _is_met(rule: SuccessRule, progress: JobProgress, completions: int) -> bool:
    if rule.succeeded_indexes is None:
        return progress.succeeded >= max(1, rule.succeeded_count or 0)
    named = parse_indexes(rule.succeeded_indexes)
    missing = count_of(joined(named, progress.completed_indexes), completions) - progress.succeeded
    total = count_of(named, completions)
    return total - missing >= max(1, total if rule.succeeded_count is None else rule.succeeded_count)


def _backoff_ms(failures: int) -> int:
    return min(_FIRST_BACKOFF_MS << min(failures - 1, 10), _LONGEST_BACKOFF_MS)
