"""Reads a live cluster through the user's own kubectl, which holds the credentials. Only `get` is ever run."""

from __future__ import annotations

import shutil
import subprocess
import tempfile
from typing import IO

from twin.importers.content import Content
from twin.importers.reader import Reader
from twin.importers.snapshot import FULL_DUMP
from twin.importers.sources import Source
from twin.kube.faults import InvalidInput, refusal
from twin.kube.keda import SCALED_OBJECT
from twin.kube.kinds import MODELLED
from twin.kube.operators.registry import OPERATORS, resource_name
from twin.kube.text import decode_text
from twin.scenario.limits import DEFAULT_LIMITS, Limits


def kubectl_command(context: str | None, *arguments: str) -> list[str]:
    """The command line that runs kubectl. With no context, it uses its current one."""
    if (program := shutil.which("kubectl")) is None:
        raise refusal("", "kubectl is not on the PATH, and it is needed to read a live cluster")
    return [program, *([f"--context={context}"] if context else []), *arguments]


def complaints_in(errors: IO[bytes]) -> list[str]:
    """The lines that kubectl wrote to the file that stood in for its standard error."""
    errors.seek(0)
    try:
        return decode_text(errors.read()).strip().splitlines()
    except InvalidInput as refused:
        return [f"its message {refused}"]


def _dump_command(context: str | None) -> list[str]:
    """The full dump, with the modelled custom resources that the cluster has: `get` fails on any other."""
    listing = kubectl_command(context, "get", "customresourcedefinitions", "-o", "name")
    names = subprocess.run(listing, capture_output=True, check=False).stdout.split()
    served = {name.rpartition(b"/")[2] for name in names}
    present = [name for name in map(resource_name, (*OPERATORS, SCALED_OBJECT)) if name.encode() in served]
    verb, resources, *flags = FULL_DUMP
    return kubectl_command(context, verb, ",".join((resources, *present)), *flags)


def read_context(context: str | None, limits: Limits = DEFAULT_LIMITS) -> Content:
    reader, name = Reader(limits), f"context {context}" if context else "the current context"
    with tempfile.TemporaryFile() as errors:
        with subprocess.Popen(_dump_command(context), stdout=subprocess.PIPE, stderr=errors) as kubectl:
            assert kubectl.stdout is not None
            reader.read_source(Source(name, kubectl.stdout, reader.allowance, named=True))
        complaint = " ".join(complaints_in(errors)[-3:])[:1000]
    if kubectl.returncode and not reader.content.objects:
        raise refusal(name, f"kubectl failed: {complaint}")
    if reader.faults:
        raise InvalidInput(reader.faults)
    if kubectl.returncode:
        reader.content.warnings.append(f"partial dump: kubectl could not list every kind: {complaint}")
    else:
        reader.content.listed_kinds.update(MODELLED)
    return reader.content
