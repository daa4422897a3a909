"""Hides the values that may be secret, in a manifest or in a patch of one.

A value is replaced by its digest and not dropped, so that changing it still changes the pod template and rolls out.
Hiding twice changes nothing, and a hidden patch does to a hidden object what it would have done in the clear.

Kubernetes' own kinds keep every value but those listed here. In a custom resource, or under a field that the schema
does not know, it is the other way round: text is hidden unless it is listed.
"""

from __future__ import annotations

import re
from enum import IntEnum, auto
from functools import lru_cache
from typing import Any

from twin.kube.keda import is_trigger_level
from twin.kube.kinds import BUILT_IN, MODELLED
from twin.kube.memo import remember
from twin.kube.releases.schema import api_types, field_type, item_type
from twin.kube.shared import canonical_json, digest_of


class _Rule(IntEnum):
    PLAIN = auto()  # nothing at or below this place is hidden
    KNOWN = auto()  # a part of one of Kubernetes' own kinds
    FREE = auto()  # free text
    WORDS = auto()  # names and labels in a custom resource
    SECRET = auto()
    BLANK = auto()  # a Secret's values, of which not even a digest is kept
    VARIABLES = auto()  # names with values, as in `env`
    ANNOTATIONS = auto()
    ANNOTATION = auto()
    PARAMETERS = auto()
    HOOK = auto()  # the command of a lifecycle hook


_PLAIN, _KNOWN, _HOOK = _Rule.PLAIN, _Rule.KNOWN, _Rule.HOOK  # looking up a member is slow
_SHARED_TYPES = ("PodSpec", "Container", "Volume")  # what clean workloads, ReplicaSets and pods hold in common


class _Place:
    """Where a value stands in a manifest, which says how it is hidden."""

    __slots__ = ("depth", "fields", "holds_text", "is_shared", "key", "rule", "type")

    def __init__(self, rule: _Rule, type_name: str = "", key: str = "", depth: int = 0) -> None:
        self.rule, self.key, self.depth = rule, key, depth
        self.type = type_name  # from the API's schema, if it has the kind
        self.holds_text = rule is _KNOWN and type_name not in api_types()
        self.is_shared = type_name in _SHARED_TYPES or rule is _Rule.VARIABLES
        self.fields: dict[str, _Place] = {}  # the places of those that the schema knows, as they are met


_PLACEMENT = frozenset(
    {
        *("labels", "matchLabels", "matchExpressions", "matchLabelKeys", "nodeSelector", "selector", "affinity"),
        *("nodeAffinity", "podAffinity", "podAntiAffinity", "tolerations", "taints", "startupTaints", "requirements"),
        *("topologySpreadConstraints", "ownerReferences"),
    }
)
# Large or frequent, and with no room for a secret. Passing over them keeps the import of a dump quick.
_PLAIN_TYPES = frozenset(
    {"PodStatus", "NodeStatus", "time", "map of quantity", "list of ContainerPort by containerPort"}
)
_WORD_FIELD = re.compile(
    r"apiVersion|kind|group|version|uid|name|namespace|image|type|phase|status|reason|class|storageClass|size"
    r"|topologyKey|medium|volumeMode|mountPath|protocol|\$.*|.*[a-z](Name|Policy|Timestamp|Time|Hash|Type)"
    r"|mode|behavior|primaryUpdateStrategy|scaleDown|stableRS|zone"
    r"|finalizers|accessModes|roles|reasons"
)
_SCHEDULE_FIELDS = frozenset({"schedule", "start", "end", "timezone", "timeZone"})
_SCHEDULE = re.compile(r"@\w+|([\w*?,/-]+ +){4,5}[\w*?,/-]+|UTC|[A-Z]\w+(/[\w+-]+)+", re.ASCII)
_AMOUNT_FIELDS = frozenset({"cpu", "memory", "storage", "pods", "nodes", "desiredReplicas", "tolerance", "value"})
_AMOUNT = re.compile(r"true|false|Never|([0-9]{1,9}(\.[0-9]{1,9})?([KMGTP]i|[kMGTP%]|ms|[smhd]))+")
_QUANTITY = re.compile(r"[0-9]{1,18}(\.[0-9]{1,9})?([KMGTPE]i|[numkMGTPE]|[eE][0-9]{1,2})?")
# Parts of a pod that operators take as they are. They are hidden as in a pod, so that pods can be made from them.
_POD_PARTS = {
    **dict.fromkeys(("template", "podTemplate"), "PodTemplateSpec"),
    **dict.fromkeys(("containers", "initContainers"), "Container"),
    "securityContext": "PodSecurityContext",
    "volumes": "Volume",
}
_NUMBER = re.compile(r"[0-9]{1,4}(\.[0-9]{1,3})?")
_LEVEL = re.compile(r"[0-9]{1,12}(\.[0-9]{1,6})?")
_WORD = re.compile(r"[\w./:-]{1,400}(@sha256:[0-9a-f]{64})?", re.ASCII)
_CREDENTIAL = re.compile(
    r"passw|passphrase|pwd|secret|token|credential|api[-_]?key|access[-_]?key|^pin$", re.IGNORECASE
)
_COUNTS = ("Seconds", "Minutes", "Replicas", "Count")
# These say which zones a disk can reach.
_PLAIN_PARAMETERS = re.compile(r"type|skuname|storageaccounttype|replication-type|zones?|(.*/)?fstype", re.IGNORECASE)

# kubectl, kapp, Rancher, Banzai Cloud's operators and others keep a copy of the whole object under such keys.
_COPY_OF_OBJECT = re.compile(r"last-?applied|[/.-](applied|original)(-spec|-diff|-config\w*)?$", re.IGNORECASE)
_LONGEST_PLAIN_ANNOTATION = 256
# The last part of such a key is a container's name, which says nothing about the value.
_CONTAINER_PROFILE = re.compile(r"container\.(apparmor|seccomp)\.security\.\w+\.kubernetes\.io/")
# A document, a URL, a login, a variable being set, or a command line such as `kubectl set env --record` leaves.
_UNSAFE_ANNOTATION = re.compile(
    r"[{\n]|://|\S:\S+@|(?:^|[\s,;'\"])[A-Z][A-Z0-9_]*=\S|\bset env\b"
    r"|(?:^|\s)--\w|(?i:(passw|pwd|secret|token|key)\w*[=:])"
)

_SECONDS = r"([0-9]{1,6}(?:\.[0-9]{1,3})?)([smh]?)"
_SLEEP = rf"(?:/usr)?(?:/bin/)?sleep +{_SECONDS}"
_ONLY_SLEEPS = re.compile(rf"(?:(?:/usr)?(?:/bin/)?(?:busybox )?(?:ba|a|da)?sh -[eux]*c )?\s*(?:exec +)?{_SLEEP}[\s;]*")
_DIGEST = re.compile(r"digest:[0-9a-f]{20}")


def hide_secrets(manifest: Any, kind: str, memo: dict[Any, Any] | None = None) -> Any:
    """A manifest, or a strategic or merge patch, with its secrets hidden. Unchanged parts are shared with the original.

    With a `memo`, the parts that many manifests share are gone through once, and stay shared.
    """
    return _hide(manifest, _root(kind), memo)


def hide_in_patch(patch: Any, kind: str) -> Any:
    """A patch of any of the three types, with its secrets hidden."""
    if not isinstance(patch, list):
        return hide_secrets(patch, kind)
    operations = []
    for operation in patch:
        place: _Place | None = _root(kind)
        for part in operation["path"].split("/")[1:]:
            if place is not None and not _is_index(place, part):
                place = _enter(place, part.replace("~1", "/").replace("~0", "~"))
        if place is not None:
            operations.append(
                operation | {"value": _hide(operation["value"], place)} if "value" in operation else operation
            )
    return operations


def seconds_slept(command: Any) -> float | None:
    """How long a hook's command sleeps, if that is all that it does."""
    found = _ONLY_SLEEPS.fullmatch(" ".join(map(str, command)))
    return float(found[1]) * {"m": 60, "h": 3600}.get(found[2], 1) if found else None


def is_digest(value: Any) -> bool:
    return isinstance(value, str) and bool(_DIGEST.fullmatch(value))


def digest_value(value: str) -> str:
    if not value or is_digest(value):
        return value
    return f"digest:{digest_of(value.encode(errors='surrogatepass'))}"


@lru_cache(maxsize=256)
def _root(kind: str) -> _Place:
    return _Place(_Rule.KNOWN if kind in BUILT_IN else _Rule.FREE, kind if kind in MODELLED else "", kind)


def _is_index(place: _Place, part: str) -> bool:
    """Whether a step of a JSON pointer goes to an item of a list, which has the list's own rule."""
    return (part == "-" or part.isdecimal()) and place.rule not in (_Rule.ANNOTATIONS, _Rule.PARAMETERS)


@lru_cache(maxsize=8192)
def _enter(place: _Place, key: str) -> _Place | None:
    """The place of a field. None for one that is dropped."""
    rule, type_name = place.rule, field_type(place.type, key)
    if rule in (_Rule.PLAIN, _Rule.SECRET, _Rule.BLANK):
        return place
    if rule is _Rule.ANNOTATIONS:
        return None if _COPY_OF_OBJECT.search(key) else _Place(_Rule.ANNOTATION, "", key)
    if rule is _Rule.VARIABLES:
        return _Place(_Rule.PLAIN if key in ("name", "valueFrom") or key.startswith("$") else _Rule.SECRET)
    if rule is _Rule.PARAMETERS:
        return _Place(_Rule.WORDS if _PLAIN_PARAMETERS.fullmatch(key) else _Rule.SECRET, "", key)
    if rule is _Rule.WORDS:
        return _Place(rule, place.type, key, place.depth)
    if rule not in (_Rule.KNOWN, _Rule.FREE):
        return _Place(_Rule.SECRET)
    if key.startswith(("$setElementOrder/", "$deleteFromPrimitiveList/")):
        return _enter(place, key.partition("/")[2])
    is_known = rule is _Rule.KNOWN and (not place.type or bool(type_name))
    if special := _special_rule(place, key, is_known):
        return _Place(special, "string" if is_known else "", key)
    if key == "metadata" and not place.depth:
        return _Place(_Rule.KNOWN, "ObjectMeta", key, 1)
    if not is_known and key in _POD_PARTS:
        return _Place(_Rule.KNOWN, _POD_PARTS[key], key, place.depth + 1)
    if not is_known and place.key in ("requests", "limits") and not _CREDENTIAL.search(key):
        return _Place(_Rule.FREE, "", "quantity", place.depth + 1)
    # A hook's command is told from a probe's by the key above it.
    name = "hook" if key == "exec" and place.key in ("preStop", "postStart") else key
    return _Place(_Rule.KNOWN if is_known else _Rule.FREE, item_type(type_name), name, place.depth + 1)


def _special_rule(place: _Place, key: str, is_known: bool) -> _Rule | None:
    if not place.depth and key in ("data", "stringData", "binaryData", "message", "note"):
        return _Rule.BLANK if place.key == "Secret" else _Rule.SECRET
    if not place.depth and place.key == "CustomResourceDefinition" and key != "metadata":
        return _Rule.PLAIN
    if is_known and field_type(place.type, key) in _PLAIN_TYPES:
        return _Rule.PLAIN
    if key in _PLACEMENT:
        return _Rule.PLAIN if is_known else _Rule.WORDS
    if key == "command" and place.key == "hook":
        return _Rule.HOOK
    if key in ("args", "command", "mountOptions") or (key == "options" and place.key == "flexVolume"):
        return _Rule.SECRET
    if key == "path" and place.key == "httpGet":
        return _Rule.SECRET
    if key in ("parameters", "volumeAttributes") and is_known:
        return _Rule.PARAMETERS
    return {"env": _Rule.VARIABLES, "httpHeaders": _Rule.VARIABLES, "annotations": _Rule.ANNOTATIONS}.get(key)


def _hide(value: Any, place: _Place, memo: dict[Any, Any] | None = None) -> Any:
    if place.rule is _PLAIN or value is None:
        return value
    if isinstance(value, dict):
        return _hide_fields(value, place, memo)
    if not isinstance(value, list):
        return value if _is_plain(value, place) else _hidden_scalar(value, place)
    if place.rule is _HOOK:
        return value if seconds_slept(value) is not None else _hide(value, _Place(_Rule.SECRET, place.type))
    items = [_hide(item, place, memo) for item in value]
    return value if items == value else items


def _hide_once(value: Any, place: _Place, memo: dict[Any, Any]) -> Any:
    # The original is held, so that its id stays its own.
    key = id(value), place.rule, place.type
    return (memo.get(key) or remember(memo, key, (value, _hide(value, place, memo))))[1]


def _hide_fields(fields: dict[Any, Any], place: _Place, memo: dict[Any, Any] | None) -> dict[Any, Any]:
    hidden, known = fields, place.fields
    for key, item in fields.items():
        if (inner := known.get(key)) is None:
            if (inner := _enter(place, str(key))) is None:
                hidden = dict(fields) if hidden is fields else hidden
                del hidden[key]
                continue
            if key in api_types().get(place.type, ()):
                known[key] = inner
        # Most fields end here, with the answer that `_hide` would give, and without its calls.
        if inner.rule is _PLAIN:
            continue
        if (shape := type(item)) is str:
            if inner.holds_text and "://" not in item:
                continue
        elif shape is int and inner.rule is _KNOWN:
            continue
        if inner.is_shared and memo is not None:
            changed = _hide_once(item, inner, memo)
        else:
            changed = (_hide_fields if shape is dict else _hide)(item, inner, memo)
        if changed is not item:
            hidden = dict(fields) if hidden is fields else hidden
            hidden[key] = changed
    return hidden


def _is_plain(value: Any, place: _Place) -> bool:
    rule, key = place.rule, place.key
    if not isinstance(value, str):
        is_credential = rule is _Rule.FREE and _CREDENTIAL.search(key) and not key.endswith(_COUNTS)
        return isinstance(value, bool) or not (is_credential or rule in (_Rule.SECRET, _Rule.BLANK, _Rule.VARIABLES))
    match rule:
        case _Rule.KNOWN:
            return place.holds_text and not ("://" in value and _has_login_or_query(value))
        case _Rule.ANNOTATION:
            is_unsafe = len(value) > _LONGEST_PLAIN_ANNOTATION or _UNSAFE_ANNOTATION.search(value)
            name = "" if _CONTAINER_PROFILE.match(key) else key.rpartition("/")[2]
            return not (is_unsafe or _CREDENTIAL.search(name))
        case _Rule.WORDS:
            words = re.split(", *", value) if key == "zones" else [value]
            return all(map(_WORD.fullmatch, words)) and "://" not in value
        case _Rule.FREE:
            return not _CREDENTIAL.search(key.removesuffix("Name")) and _is_plain_field(key, value)
        case _Rule.HOOK:  # one word of it, from a JSON patch
            return bool(_NUMBER.fullmatch(value)) or seconds_slept([value]) is not None
    return value == "/" and key == "path"  # the default


def _has_login_or_query(url: str) -> bool:
    rest = url.partition("://")[2]
    return "@" in rest or "?" in rest


def _is_plain_field(key: str, value: str) -> bool:
    """Whether a custom resource's text is a name, an amount or a schedule."""
    if _AMOUNT.fullmatch(value) or (key in _AMOUNT_FIELDS and _NUMBER.fullmatch(value)):
        return True
    if key in ("quantity", "duration"):
        return bool((_QUANTITY if key == "quantity" else _NUMBER).fullmatch(value))
    if is_trigger_level(key) and key != "value" and _LEVEL.fullmatch(value):
        return True
    if key in _SCHEDULE_FIELDS:
        return bool(_SCHEDULE.fullmatch(value))
    return bool(_WORD_FIELD.fullmatch(key) and _WORD.fullmatch(value)) and "://" not in value


def _hidden_scalar(value: Any, place: _Place) -> Any:
    if place.rule is _Rule.BLANK:
        return ""
    if isinstance(value, str):
        return digest_value(value)
    # Where Kubernetes wants a string, anything else will be refused when the patch is applied, and must stay so.
    digest = digest_value(canonical_json(value).decode())
    return digest if place.rule is _Rule.FREE else [digest]
