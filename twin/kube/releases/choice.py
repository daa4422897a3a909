"""Which release a version stands for, as users write it and as nodes report it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from twin.kube.faults import shown
from twin.kube.kinds import of_kind
from twin.kube.releases.release import RELEASES, Release
from twin.kube.shared import Json

# 1.31, v1.31.4-eks-2d5f260, v1.30.5+k3s1, 1.31.x, and the "1.31+" of `kubectl version`.
_VERSION = re.compile(r"[vV]?([0-9]{1,3})\.([0-9]{1,3})(?:[.+-][\w.+-]{0,100})?")
_OLDEST, *_, _NEWEST = RELEASES.values()
_RANGE = f"{_OLDEST.version} to {_NEWEST.version}"

Minor = tuple[int, int]


def _minor(text: str) -> Minor | None:
    found = _VERSION.fullmatch(text.strip())
    return (int(found[1]), int(found[2])) if found else None


def _name(minor: Minor) -> str:
    return f"{minor[0]}.{minor[1]}"


def _nearest(minor: Minor, warnings: list[str]) -> Release:
    if release := RELEASES.get(_name(minor)):
        return release
    release = _OLDEST if minor < (_minor(_OLDEST.version) or minor) else _NEWEST
    warnings.append(
        f"Kubernetes {_name(minor)} is not modelled, only {_RANGE}. The nearest, {release.version}, stands in for it."
    )
    return release


def release_named(written: object, warnings: list[str]) -> Release:
    """The release for `settings.kubernetes`. Raises ValueError."""
    text = written if isinstance(written, str) else ""
    if isinstance(written, float):
        # YAML and JSON read 1.30 as the number 1.3, and nobody means the Kubernetes 1.3 of 2016.
        text = f"{written:.2f}" if round(written, 2) == written else ""
    minor = _minor(text)
    if minor is None or minor[0] != 1:
        raise ValueError(f'{shown(written)} is not a version of Kubernetes: write one of {_RANGE}, such as "1.31"')
    if minor[1] < 10:
        raise ValueError(f'{shown(written)} is not one of {_RANGE}; if a last 0 was lost, write "{_name(minor)}0"')
    return _nearest(minor, warnings)


def release_of_nodes(objects: Iterable[Json], warnings: list[str]) -> Release | None:
    """The release that the Nodes among these clean manifests report; None if none reports a version.

    Of several it is the newest, since no kubelet may be newer than its control plane.
    """
    nodes = of_kind(objects, "Node")
    reported = (_minor(node.get("status", {}).get("nodeInfo", {}).get("kubeletVersion", "")) for node in nodes)
    counts = Counter(minor for minor in reported if minor and minor[0] == 1)
    if len(counts) > 1:
        versions = ", ".join(f"{counts[minor]} on {_name(minor)}" for minor in sorted(counts)[-8:])
        warnings.append(
            f"The nodes run several versions of Kubernetes ({versions}). The control plane is taken to run the newest;"
            " settings.kubernetes can say otherwise."
        )
    return _nearest(max(counts), warnings) if counts else None
