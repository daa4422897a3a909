"""ResourceQuota: refuses an object that would take its namespace past a quota."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping

from twin.apiserver.errors import Refused
from twin.cluster.cluster import Cluster
from twin.cluster.objects import Pod, Resource
from twin.cluster.quotas import Countable, QuotaLedger, usage_of
from twin.kube.podspec import PodSpec, Resources
from twin.kube.quantity import CPU, MEMORY, format_thousandths, thousandths
from twin.kube.quotas import ResourceQuota

# A quota on one of these makes every container name it.
_MANDATORY = tuple(sorted(prefix + name for prefix in ("", "requests.", "limits.") for name in (CPU, MEMORY)))


def check(cluster: Cluster, new: Countable, old: Countable | None = None) -> None:
    """Judges a new object, or what a change adds to one. Raises Refused."""
    ledger = QuotaLedger.of(cluster)
    if not (quotas := ledger.quotas(new.namespace)):
        return
    traits, wanted = usage_of(new)
    if old is not None:
        wanted = Counter(wanted) - Counter(usage_of(old).amounts)
    quotas = [quota for quota in quotas if quota.manifest.view(ResourceQuota).spec.covers(traits)]
    if isinstance(new, Pod):
        for quota in quotas:
            _check_specified(quota, new.template.spec)
    for quota in quotas:
        hard = quota.manifest.view(ResourceQuota).spec.hard
        limited = {name: thousandths(most) for name, most in hard.items() if wanted.get(name)}
        used = ledger.used(quota, limited)
        if exceeded := sorted(name for name, most in limited.items() if used[name] + wanted[name] > most):
            raise Refused(
                f"exceeded quota: {quota.name}, requested: {_spelt(exceeded, wanted)}, used: {_spelt(exceeded, used)},"
                f" limited: {_spelt(exceeded, limited)}"
            )


def _check_specified(quota: Resource, spec: PodSpec) -> None:
    if spec.resources is not None and (spec.resources.requests or spec.resources.limits):
        return
    hard, missing = quota.manifest.view(ResourceQuota).spec.hard, []
    own = [(each.name, each.resources or Resources()) for each in (*spec.containers, *spec.init_containers)]
    for key in filter(hard.__contains__, _MANDATORY):
        side, _, resource = key.rpartition(".")
        lacking = (
            name
            for name, has in own
            if resource not in has.limits and (side == "limits" or resource not in has.requests)
        )
        if names := ",".join(sorted(lacking)):
            missing.append(f"{key} for: {names}")
    if missing:
        raise Refused(f"failed quota: {quota.name}: must specify {'; '.join(missing)}")


def _spelt(names: Iterable[str], amounts: Mapping[str, int]) -> str:
    return ",".join(f"{name}={format_thousandths(name, amounts[name])}" for name in names)
