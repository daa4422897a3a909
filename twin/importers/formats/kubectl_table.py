"""The tables of `kubectl get` and the pages of `kubectl describe`, which leave out too much to be read."""

from __future__ import annotations

import re
from typing import NoReturn

from twin.importers.formats.text_file import TextFile
from twin.kube.faults import refusal

_HEADING = re.compile(r"\s*(NAME(SPACE)? +[A-Z]|Name: {2,})")


def matches(file: TextFile) -> bool:
    return file.source.named and not file.mentions_kubernetes and bool(_HEADING.match(file.head))


def refuse(_: TextFile) -> NoReturn:
    raise refusal("", "is what kubectl prints for people to read; run `kubectl get` with `-o json`")
