"""The Pod Security Standards: what `baseline` and `restricted` forbid in each version, in the API server's words."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from twin.kube.selectors import Labels
from twin.kube.shared import Json

LABEL_PREFIX = "pod-security.kubernetes.io/"
ENFORCE = f"{LABEL_PREFIX}enforce"
LEVELS = ("privileged", "baseline", "restricted")
VERSION = re.compile(r"latest|v1\.(0|[1-9][0-9]{0,8})")

_APP_ARMOR = "container.apparmor.security.beta.kubernetes.io/"
_PROFILES = ("RuntimeDefault", "Localhost")
_CAPABILITIES = {
    *("AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE", "SETFCAP"),
    *("SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"),
}
_VOLUME_TYPES = {
    "configMap",
    "csi",
    "downwardAPI",
    "emptyDir",
    "ephemeral",
    "image",
    "persistentVolumeClaim",
    "projected",
    "secret",
}
# Each with the minor version that first allows it.
_SELINUX_TYPES = {"": 0, "container_t": 0, "container_init_t": 0, "container_kvm_t": 0, "container_engine_t": 31}
_SYSCTLS = {"kernel.shm_rmid_forced": 0} | {
    f"net.ipv4.{name}": minor
    for minor, names in (
        (0, ("ip_local_port_range", "tcp_syncookies", "ping_group_range", "ip_unprivileged_port_start")),
        (27, ("ip_local_reserved_ports",)),
        (29, ("tcp_keepalive_time", "tcp_fin_timeout", "tcp_keepalive_intvl", "tcp_keepalive_probes")),
        (32, ("tcp_rmem", "tcp_wmem")),
    )
    for name in names
}


class _Pod(NamedTuple):
    annotations: Labels
    spec: Json
    containers: list[Json]
    minor: int

    def own(self, *path: str) -> Any:
        """A field of the pod's own `securityContext`."""
        return _at(self.spec, "securityContext", *path)

    def values(self, *path: str) -> dict[str, Any]:
        """A field of each container's `securityContext`, by the container's name."""
        return {each["name"]: _at(each, "securityContext", *path) for each in self.containers}

    def setters(self, is_bad: Callable[[Any], object], *path: str) -> tuple[str, list[Any]]:
        """Who has set a field of a `securityContext` to a bad value, and those values."""
        bad = {name: value for name, value in self.values(*path).items() if value is not None and is_bad(value)}
        own = [value for value in (self.own(*path),) if value is not None and is_bad(value)]
        who = ["pod"] * len(own) + [_named("container", bad)] * bool(bad)
        return " and ".join(who), [*own, *bad.values()]

    def unset(self, *path: str) -> list[str]:
        """The containers for which neither they nor the pod set a field."""
        return [name for name, value in self.values(*path).items() if value is None and self.own(*path) is None]


def violations(annotations: Labels, spec: Json, containers: list[Json], level: str, minor: int) -> Iterator[str]:
    """What a pod does that a level forbids in version 1.`minor`. `containers` begins with the init containers."""
    pod, strict = _Pod(annotations, spec, containers, minor), level == "restricted"
    is_linux = minor < 25 or _at(spec, "os", "name") != "windows"
    has_own_users = minor >= 35 and spec.get("hostUsers") is False
    checks: tuple[tuple[str, Callable[[_Pod], str], bool], ...] = (
        (f"forbidden AppArmor profile{'s' * (len(_app_armor_faults(pod)[1]) > 1)}", _app_armor, True),
        ("non-default capabilities", _added_capabilities, not strict or minor < 22),
        ("host namespaces", _host_namespaces, True),
        ("hostPath volumes", _host_paths, not strict),
        ("hostPort", _host_ports, True),
        ("probe or lifecycle host", _probe_hosts, minor >= 34),
        ("privileged", _privileged, True),
        ("procMount", _proc_mount, strict or not has_own_users),
        ("seLinuxOptions", _selinux, True),
        ("seccompProfile", _seccomp_annotations, minor < 19),
        ("seccompProfile", _seccomp_profiles, not strict and minor >= 19),
        ("forbidden sysctls", _sysctls, True),
        ("hostProcess", _host_process, True),
        ("allowPrivilegeEscalation != false", _escalation, strict and minor >= 8 and is_linux),
        ("unrestricted capabilities", _kept_capabilities, strict and minor >= 22 and is_linux),
        ("restricted volume types", _volume_types, strict),
        ("runAsNonRoot != true", _non_root, strict and not has_own_users),
        ("runAsUser=0", _root_user, strict and minor >= 23 and not has_own_users),
        ("seccompProfile", _required_seccomp, strict and minor >= 19 and is_linux),
    )
    for reason, check, applies in checks:
        if applies and (detail := check(pod)):
            yield f"{reason} ({detail})"


def _at(value: Any, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _quoted(words: Iterable[str]) -> str:
    return ", ".join(f'"{word}"' for word in words)


def _named(noun: str, names: Iterable[str]) -> str:
    names = list(names)
    return f"{noun}{'s' * (len(names) > 1)} {_quoted(names)}" if names else ""


def _uses(noun: str, found: dict[str, list[str]], what: str, spell: Callable[[list[str]], str] = _quoted) -> str:
    users, values = [name for name in found if found[name]], sorted({each for some in found.values() for each in some})
    verb = "use" if len(users) > 1 else "uses"
    return f"{_named(noun, users)} {verb} {what}{'s' * (len(values) > 1)} {spell(values)}" if users else ""


def _must(who: str, what: str) -> str:
    return f"{who} must {what}" if who else ""


def _app_armor_faults(pod: _Pod) -> tuple[str, list[str]]:
    """Who sets a forbidden profile, and to what. The server has copied a container's annotation into its field."""
    own = pod.own("appArmorProfile", "type")
    copied = {"unconfined": "Unconfined"} if own != "Unconfined" else {}
    types = {
        name: kind or copied.get(pod.annotations.get(_APP_ARMOR + name, ""))
        for name, kind in pod.values("appArmorProfile", "type").items()
    }
    names = [name for name, kind in types.items() if kind == "Unconfined"]
    annotated = sorted(
        f'{key}="{value}"'
        for key, value in pod.annotations.items()
        if key.startswith(_APP_ARMOR) and value not in ("", "runtime/default") and not value.startswith("localhost/")
    )
    who = ["pod"] * (own == "Unconfined") + [_named("container", names)] * bool(names)
    values = ["Unconfined"] * bool(who) + annotated
    return " and ".join(who + [f"annotation{'s' * (len(annotated) > 1)}"] * bool(annotated)), values


def _app_armor(pod: _Pod) -> str:
    who, values = _app_armor_faults(pod)
    return _must(who, f"not set AppArmor profile type to {_quoted(values)}")


def _beyond(pod: _Pod, allowed: set[str]) -> str:
    who, lists = pod.setters(lambda added: set(added) - allowed, "capabilities", "add")
    added = sorted({each for some in lists for each in some} - allowed)
    return _must(who, f"not include {_quoted(added)} in securityContext.capabilities.add")


def _added_capabilities(pod: _Pod) -> str:
    return _beyond(pod, _CAPABILITIES)


def _kept_capabilities(pod: _Pod) -> str:
    keeping = (name for name, dropped in pod.values("capabilities", "drop").items() if "ALL" not in (dropped or ()))
    drop = _must(_named("container", keeping), 'set securityContext.capabilities.drop=["ALL"]')
    return "; ".join(filter(None, (drop, _beyond(pod, {"NET_BIND_SERVICE"}))))


def _host_namespaces(pod: _Pod) -> str:
    return ", ".join(f"{field}=true" for field in ("hostNetwork", "hostPID", "hostIPC") if pod.spec.get(field))


def _host_paths(pod: _Pod) -> str:
    return _named("volume", (volume["name"] for volume in pod.spec.get("volumes", ()) if "hostPath" in volume))


def _volume_types(pod: _Pod) -> str:
    found = {each["name"]: sorted(each.keys() - _VOLUME_TYPES - {"name"}) for each in pod.spec.get("volumes", ())}
    return _uses("volume", found, "restricted volume type")


def _host_ports(pod: _Pod) -> str:
    field = "containerPort" if pod.spec.get("hostNetwork") else "hostPort"
    found = {
        each["name"]: [str(port[field]) for port in each.get("ports", ()) if port.get(field)] for each in pod.containers
    }
    return _uses("container", found, "hostPort", ", ".join)


def _probe_hosts(pod: _Pod) -> str:
    places = (
        ("livenessProbe",),
        ("readinessProbe",),
        ("startupProbe",),
        ("lifecycle", "postStart"),
        ("lifecycle", "preStop"),
    )
    paths = [(*place, action, "host") for place in places for action in ("httpGet", "tcpSocket")]
    found = {each["name"]: [host for path in paths if (host := _at(each, *path))] for each in pod.containers}
    return _uses("container", dict(sorted(found.items())), "probe or lifecycle host")


def _privileged(pod: _Pod) -> str:
    return _must(pod.setters(bool, "privileged")[0], "not set securityContext.privileged=true")


def _proc_mount(pod: _Pod) -> str:
    who, kinds = pod.setters(lambda kind: kind != "Default", "procMount")
    return _must(who, f"not set securityContext.procMount to {_quoted(sorted(set(kinds)))}")


def _selinux(pod: _Pod) -> str:
    def is_bad_type(options: Json) -> bool:
        return _SELINUX_TYPES.get(options.get("type", ""), pod.minor + 1) > pod.minor

    who, found = pod.setters(lambda each: is_bad_type(each) or each.get("user") or each.get("role"), "seLinuxOptions")
    faults = [_named("type", sorted({each["type"] for each in found if is_bad_type(each)}))]
    faults += [f"{field} may not be set" for field in ("user", "role") if any(each.get(field) for each in found)]
    return f"{who} set forbidden securityContext.seLinuxOptions: {'; '.join(filter(None, faults))}" if who else ""


def _seccomp_annotations(pod: _Pod) -> str:
    keys = (f"container.seccomp.security.alpha.kubernetes.io/{each['name']}" for each in pod.containers)
    given = {
        key: pod.annotations[key]
        for key in ("seccomp.security.alpha.kubernetes.io/pod", *keys)
        if key in pod.annotations
    }
    allowed = ("runtime/default", "docker/default", "localhost/")
    bad = sorted(f'{key}="{value}"' for key, value in given.items() if not value.startswith(allowed))
    return f"forbidden annotation{'s' * (len(bad) > 1)} {', '.join(bad)}" if bad else ""


def _seccomp_profiles(pod: _Pod) -> str:
    who, kinds = pod.setters(lambda kind: kind not in _PROFILES, "seccompProfile", "type")
    return _must(who, f"not set securityContext.seccompProfile.type to {_quoted(sorted(set(kinds)))}")


def _required_seccomp(pod: _Pod) -> str:
    wanted = 'set securityContext.seccompProfile.type to "RuntimeDefault" or "Localhost"'
    return _seccomp_profiles(pod) or _must(_named("pod or container", pod.unset("seccompProfile")), wanted)


def _sysctls(pod: _Pod) -> str:
    names = (each.get("name", "") for each in pod.own("sysctls") or ())
    return ", ".join(name for name in names if _SYSCTLS.get(name, pod.minor + 1) > pod.minor)


def _host_process(pod: _Pod) -> str:
    who = pod.setters(bool, "windowsOptions", "hostProcess")[0]
    return _must(who, "not set securityContext.windowsOptions.hostProcess=true")


def _escalation(pod: _Pod) -> str:
    names = (name for name, allows in pod.values("allowPrivilegeEscalation").items() if allows is not False)
    return _must(_named("container", names), "set securityContext.allowPrivilegeEscalation=false")


def _non_root(pod: _Pod) -> str:
    refusing = _must(
        pod.setters(lambda value: not value, "runAsNonRoot")[0], "not set securityContext.runAsNonRoot=false"
    )
    return refusing or _must(
        _named("pod or container", pod.unset("runAsNonRoot")), "set securityContext.runAsNonRoot=true"
    )


def _root_user(pod: _Pod) -> str:
    return _must(pod.setters(lambda user: user == 0, "runAsUser")[0], "not set runAsUser=0")
