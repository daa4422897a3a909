"""What the parts of one input share while it is parsed."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from typing import Any, TypeVar

from twin.kube.clouds.cloud import NO_CLOUD
from twin.kube.decoding import Decoder, WireField, join
from twin.kube.faults import Fault, InvalidInput, near_match, suggestion
from twin.kube.kinds import MODELLED
from twin.kube.manifests.collection import Clean, Found, ObjectChecker
from twin.kube.manifests.yaml import load_documents
from twin.kube.selectors import parse_selector
from twin.kube.shared import Json
from twin.kube.taints import EFFECTS, parse_taint
from twin.kube.validation.values import DNS_LABEL, LABEL_KEY, LABEL_VALUE, Format
from twin.kube.validation.walk import type_problem
from twin.kube.workloads import RUN_TIME, STARTUP, TIMINGS
from twin.scenario.limits import Limits
from twin.scenario.parsing.installed_autoscaler import InstalledAutoscaler
from twin.scenario.parsing.installed_descheduler import InstalledDeschedulers
from twin.scenario.parsing.installed_karpenter import InstalledKarpenter
from twin.scenario.times import parse_duration, parse_time

T = TypeVar("T")

_OWN = "cluster-twin/"
# A misspelling of these is refused. Release 0.1.0 took every other name, so that gets only a warning.
_SPELT_STRICTLY = tuple(key.removeprefix(_OWN) for key in (STARTUP, RUN_TIME))
_TEMPLATES = ("template", "jobTemplate")
# Most of a dump, and no installation is read from one.
_NO_INSTALLATION = frozenset(MODELLED.keys() - {"Deployment", "CronJob", "Node"})
_NO_FILES = (
    "can be used only in a scenario file that the command line or Python reads: a server opens no path; "
    "put the manifests under objects"
)


def timing_faults(
    holder: Json, *, checks_spelling: bool = True, path: str = "", templates: tuple[str, ...] = _TEMPLATES
) -> list[Fault]:
    """Checks the twin's own annotations, since Kubernetes takes any text there.

    Those of an object or a patch, and of the `templates` in its spec.
    """
    faults, metadata, spec = [], holder.get("metadata"), holder.get("spec")
    if isinstance(metadata, dict) and isinstance(annotations := metadata.get("annotations"), dict):
        for key, value in annotations.items():
            if key.startswith(_OWN) and value is not None and (problem := _timing_problem(key, value, checks_spelling)):
                faults.append(Fault(f"{path}metadata.annotations[{key[:100]}]", problem))
    for field in templates:
        if isinstance(spec, dict) and isinstance(inner := spec.get(field), dict):
            further = ("template",) if field == "jobTemplate" else ()
            faults += timing_faults(
                inner, checks_spelling=checks_spelling, path=f"{path}spec.{field}.", templates=further
            )
    return faults


def _timing_problem(key: str, value: Any, checks_spelling: bool) -> str | None:
    if key in TIMINGS:
        try:
            parse_duration(value)
        except ValueError as error:
            return str(error)
    elif checks_spelling and (meant := near_match(key.removeprefix(_OWN), _SPELT_STRICTLY, 0.8)):
        return f'unknown annotation; did you mean "{_OWN}{meant}"?'
    return None


class Reading(Decoder):
    def __init__(self, limits: Limits, start: str | None = None) -> None:
        super().__init__([], limits.nesting, self._read_time)
        self.limits, self.start = limits, start
        self.checker = ObjectChecker(self.faults, timing_faults)
        self.deschedulers = InstalledDeschedulers(limits)
        self.autoscaler = InstalledAutoscaler(limits)
        self.karpenter = InstalledKarpenter()
        self.checker.on_checked = self._note_installed
        self.warnings: list[str] = []
        self.cloud = NO_CLOUD

    def _note_installed(self, raw: Json, manifest: Json) -> None:
        if manifest["kind"] in _NO_INSTALLATION:
            return
        self.deschedulers.note(raw, manifest)
        self.autoscaler.note(raw, manifest)
        self.karpenter.note(raw, manifest)

    def _read_time(self, field: WireField, raw: Any) -> int:
        if isinstance(raw, datetime | timedelta):
            raw = raw.isoformat() if isinstance(raw, datetime) else raw.total_seconds()
        return parse_time(raw, self.start) if field.is_moment else parse_duration(raw)

    def finish(self, warnings: list[str] | None) -> None:
        """Raises InvalidInput, or else adds what there is to warn of to `warnings`."""
        if self.faults:
            raise InvalidInput(dict.fromkeys(self.faults))
        if warnings is not None:
            warnings[:] = dict.fromkeys([*warnings, *self.warnings, *self.checker.omissions.warnings()])

    def attempt(self, path: str, step: Callable[..., T], *arguments: Any) -> T | None:
        """The step's result, or None after noting its ValueError as a fault."""
        try:
            return step(*arguments)
        except InvalidInput as refused:
            self.faults += (Fault(join(path, f.path) if f.path else path, f.message) for f in refused.faults)
        except ValueError as error:
            self.refuse(path, str(error)[:1000])
        return None

    def items(self, raw: Any, path: str, limit: str | None = None) -> list[Any]:
        if raw is not None and not isinstance(raw, list | tuple):
            self.refuse(path, type_problem(raw, "a list"))
        elif raw and limit is not None and len(raw) > getattr(self.limits, limit):
            self.over_limit(path, len(raw), limit)
        elif raw:
            return list(raw)
        return []

    def over_limit(self, path: str, count: int, limit: str) -> None:
        self.refuse(path, f"{count:,} {limit} are more than {self.limits.named(limit)}")

    def objects(self, holder: Json, path: str, namespace: str = "default", *, applied: bool = False) -> list[Json]:
        """The clean manifests under `objects`, and for an `apply` under `manifests`."""
        if holder.get("files"):
            self.refuse(f"{path}.files", _NO_FILES)
        if type(holder.get("objects")) is Clean:
            return self.checker.take_clean(list(holder["objects"]))
        raws = self.items(holder.get("objects"), f"{path}.objects")
        if applied and (text := holder.get("manifests")) is not None:
            raws += self._documents(text, f"{path}.manifests")
        return self.checker.check(raws, f"{path}.objects", namespace, applied=applied)

    def _documents(self, text: Any, path: str) -> list[Found]:
        if not isinstance(text, str):
            self.refuse(path, f"{type_problem(text, 'YAML as text')}; a list of manifests goes under objects")
            return []
        documents = self.attempt(path, load_documents, text, self.limits, self.warnings) or []
        return [Found(document, f"{path}[{index}]") for index, document in enumerate(documents)]

    def check_format(self, text: str | None, form: Format, path: str) -> None:
        if text is not None and (problem := form.problem(text)):
            self.refuse(path, problem)

    def check_namespace(self, namespace: str, path: str) -> None:
        self.check_format(namespace, DNS_LABEL, f"{path}.namespace")

    def check_selector(self, selector: str | None, path: str) -> None:
        if selector is not None:
            self.attempt(f"{path}.selector", parse_selector, selector)

    def check_labels(self, labels: Mapping[str, str | None], path: str) -> None:
        for key, value in labels.items():
            if problem := LABEL_KEY.problem(key) or LABEL_VALUE.problem(value or ""):
                self.refuse(join(f"{path}.labels", key), problem)

    def check_taints(self, taints: list[str], path: str) -> None:
        seen = set()
        for index, text in enumerate(taints):
            try:
                taint = parse_taint(text)
            except ValueError as error:
                self.refuse(f"{path}[{index}]", f"{str(error)[:500]}{suggestion(text.rpartition(':')[2], EFFECTS)}")
                continue
            if problem := LABEL_KEY.problem(taint.key) or LABEL_VALUE.problem(taint.value):
                self.refuse(f"{path}[{index}]", problem)
            elif (taint.key, taint.effect) in seen:
                self.refuse(f"{path}[{index}]", "repeats the key and effect of an earlier taint")
            seen.add((taint.key, taint.effect))

    def check_one_of(self, raw: Json, keys: tuple[str, ...], path: str) -> None:
        if len(given := [key for key in keys if raw.get(key) is not None]) != 1:
            found = f", not {' and '.join(given)}" if given else ""
            self.refuse(path, f"needs exactly one of {', '.join(keys)}{found}")
