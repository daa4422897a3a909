"""YAML documents, as kubectl, Helm and Kustomize print them, with the lines that those tools print around them."""

from __future__ import annotations

import re
from typing import Any

from twin.importers.formats.cluster_info import POD_LOGS, SIGN_OFF
from twin.importers.formats.text_file import TextFile
from twin.kube.faults import refusal
from twin.kube.manifests.header import CUT_LIST, is_cut_list
from twin.kube.manifests.yaml import load_documents

_TOOL_LINES = re.compile(
    r"\A(?:(?:[Ww]arning|WARNING|[Ee]rror|[IWE][0-9]{4} |Flag --|\$ |PS |\w+\.go:\d+: |No resources found"
    r"|Pulled: |Digest: )[^\n]*\n)+"
)
# What `helm install --dry-run` and `helm get all` print before and after the manifests.
_HELM_RELEASE = re.compile(r"^NAME: [^\n]*\nLAST DEPLOYED: ", re.MULTILINE)
_HELM_PROSE = re.compile(r"\A.*?^(?:HOOKS|MANIFEST):$|^MANIFEST:$|^NOTES:$.*", re.MULTILINE | re.DOTALL)


def read(file: TextFile) -> list[Any]:
    return parse("".join(file.pieces()), file)


def parse(text: str, file: TextFile) -> list[Any]:
    text = text.replace("\r\n", "\n")
    is_release = _HELM_RELEASE.search(text, 0, 10_000)
    for noise in (_TOOL_LINES, POD_LOGS, SIGN_OFF, *([_HELM_PROSE] if is_release else [])):
        # Blank lines stand in for what is cut out, so that faults name the right line.
        text = noise.sub(lambda found: "\n" * found[0].count("\n"), text)
    documents = load_documents(text, file.limits, file.warnings, file.shrink)
    for number, document in enumerate(documents, 1):
        if is_cut_list(document):
            raise refusal(f"document {number}", CUT_LIST)
    return documents
