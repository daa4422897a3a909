"""YAML as kubectl reads and writes it, and JSON, with bounds on what an input may expand to.

PyYAML only splits the text into events. Its own values differ from kubectl's: `1:30` is 90 and a date is an object.
"""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable, Iterator
from sys import intern
from typing import Any

import msgspec
import yaml

from twin.kube.faults import InvalidInput, refusal, shown
from twin.kube.manifests.yaml_limits import YamlLimits
from twin.kube.text import decode_text

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_Dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)

_WORDS: dict[str, bool | None] = {
    **dict.fromkeys(("y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE"), True),
    **dict.fromkeys(("n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE"), False),
    **dict.fromkeys(("", "~", "null", "Null", "NULL"), None),
}
_INTEGER = re.compile(r"[-+]?(?:0[xX][0-9a-fA-F]+|0[bB][01]+|0[oO][0-7]+|(?P<octal>0[0-7]*)|[1-9][0-9]*)")
_FLOAT = re.compile(r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
CUT_OFF = "it ends too early, as if it was cut off"
UNRENDERED = "this is a Helm template that has not been rendered; run `helm template RELEASE CHART` and use its output"
TEMPLATE_ACTION = re.compile(r"\{\{-?\s*(\.(Values|Release|Chart|Capabilities)\b|(include|template|define|toYaml) )")
_STRING_TAGS = ("!", "tag:yaml.org,2002:str", "tag:yaml.org,2002:binary", "tag:yaml.org,2002:timestamp")
_MERGE, _NO_KEY = object(), object()
_BYTES_PER_VALUE = 64
_DEFAULT_LIMITS = YamlLimits()


def load_documents(
    data: bytes | str,
    limits: YamlLimits = _DEFAULT_LIMITS,
    warnings: list[str] | None = None,
    each_item: Callable[[Any], Any] | None = None,
) -> list[Any]:
    """The documents that are not empty. Raises InvalidInput, with the line as the path.

    `each_item` may shrink the entries of a YAML document's `items` as they are read.
    """
    text = data if isinstance(data, str) else decode_text(data)
    if (document := _as_json(text, limits)) is not None:
        return [document]
    try:
        return [document for document in _Builder(limits, warnings, each_item).read(text) if document is not None]
    except (yaml.YAMLError, UnicodeError, _TemplateLeftIn) as error:
        # libyaml looks ahead, and newer versions have a bound of their own.
        raise nesting_refusal(limits) if "nesting depth" in str(error) else _syntax_refusal(error, text) from None


def _as_json(text: str, limits: YamlLimits) -> Any:
    try:
        return msgspec.json.decode(text)
    except RecursionError:
        raise nesting_refusal(limits) from None
    except (msgspec.DecodeError, UnicodeError) as error:
        # JSON that is right as far as it goes is no YAML either, and YAML would take far longer to say so.
        if "truncated" in str(error) and text[:1000].lstrip()[:1] in ("{", "["):
            raise refusal("", f"not valid JSON: {CUT_OFF}") from None
        return None


def load_document(data: bytes | str, limits: YamlLimits = _DEFAULT_LIMITS, warnings: list[str] | None = None) -> Any:
    documents = load_documents(data, limits, warnings)
    if len(documents) != 1:
        raise refusal("", f"holds {len(documents)} YAML documents, and one is expected" if documents else "is empty")
    return documents[0]


def nesting_refusal(limits: YamlLimits, path: str = "") -> InvalidInput:
    return refusal(path, f"is nested more than {limits.nesting} deep (the limit on nesting, TWIN_MAX_NESTING)")


class _TemplateLeftIn(Exception):
    """A template's `{{ x }}`, which is well-formed YAML: a mapping whose key is a mapping."""

    def __init__(self, mark: Any) -> None:
        self.problem_mark = mark
        self.problem = "a key must be text; is this a template that has not been rendered?"


def _syntax_refusal(error: Exception, text: str) -> InvalidInput:
    if found := TEMPLATE_ACTION.search(text):
        return refusal(f"line {text.count(chr(10), 0, found.start()) + 1}", UNRENDERED)
    mark = getattr(error, "problem_mark", None)
    problem = getattr(error, "problem", None) or getattr(error, "reason", "unreadable text")
    if mark is None:
        return refusal("", f"not valid YAML or JSON: {problem}")
    if mark.index >= len(text.removesuffix(":").rstrip()):
        problem = CUT_OFF
    elif text[mark.index] == "\t":
        problem = "a tab is used to indent; YAML needs spaces"
    elif text.startswith("```", mark.index):
        problem = "a Markdown fence was copied along; remove the ``` lines"
    elif (at := text.find("\u00a0", max(0, mark.index - 200), mark.index + 1)) >= 0:
        return refusal(f"line {text.count(chr(10), 0, at) + 1}", "holds a no-break space where YAML needs a plain one")
    return refusal(f"line {mark.line + 1}", f"not valid YAML or JSON: {problem}")


def _plain_scalar(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    if text[0] not in "0123456789+-." or len(text) > 400:
        return text
    digits = text.replace("_", "")
    if (found := _INTEGER.fullmatch(digits)) and -(2**63) <= (
        number := int(digits, 8 if found["octal"] else 0)
    ) < 2**64:
        return number
    return float(digits) if _FLOAT.fullmatch(digits) and math.isfinite(float(digits)) else text


class _Open:
    """A mapping or list whose end has not been reached."""

    __slots__ = ("anchor", "height", "key", "merged", "size_before", "value")

    def __init__(self, value: Any, anchor: str | None, size_before: int) -> None:
        self.value, self.anchor, self.size_before = value, anchor, size_before
        self.key: Any = _NO_KEY
        self.height = 1
        self.merged: set[str] | None = None


class _Builder:
    def __init__(self, limits: YamlLimits, warnings: list[str] | None, each_item: Callable[[Any], Any] | None) -> None:
        self.limits, self.each_item = limits, each_item
        self.warnings = [] if warnings is None else warnings
        self.stack: list[_Open] = []
        self.anchors: dict[str, tuple[Any, int, int]] = {}
        self.size = self.aliased = 0

    def read(self, text: str) -> Iterator[Any]:
        stack = self.stack
        for event in iter(_Loader(text).get_event, None):
            if isinstance(event, yaml.ScalarEvent):
                value, height = self._scalar(event), 0
            elif isinstance(event, yaml.CollectionStartEvent):
                stack.append(_Open({} if isinstance(event, yaml.MappingStartEvent) else [], event.anchor, self.size))
                self.size += 1
                if len(stack) > self.limits.nesting:
                    raise nesting_refusal(self.limits, _line(event))
                continue
            elif isinstance(event, yaml.CollectionEndEvent):
                done = stack.pop()
                value, height = done.value, done.height
                if done.anchor:
                    self.anchors[done.anchor] = (value, self.size - done.size_before, height)
            elif isinstance(event, yaml.AliasEvent):
                value, height = self._alias(event)
            else:
                continue
            if stack:
                self._put(stack[-1], value, height, event)
            else:
                yield value

    def _scalar(self, event: Any) -> Any:
        text = event.value
        is_text = event.tag in _STRING_TAGS or (event.style and not event.tag)
        is_key = self.stack and self.stack[-1].key is _NO_KEY and isinstance(self.stack[-1].value, dict)
        if text == "<<" and is_key and not is_text:
            return _MERGE
        value, size = text if is_text else _plain_scalar(text), 1 + len(text) // _BYTES_PER_VALUE
        self.size += size
        if event.anchor:
            self.anchors[event.anchor] = (value, size, 0)
        return value

    def _alias(self, event: Any) -> tuple[Any, int]:
        if event.anchor not in self.anchors:
            raise refusal(_line(event), f"the alias {shown('*' + event.anchor)} has no anchor before it")
        value, size, height = self.anchors[event.anchor]
        self.size += size
        self.aliased += size
        if self.aliased > self.limits.yaml_aliases:
            most, limit = self.limits.yaml_aliases, "the limit on YAML aliases, TWIN_MAX_YAML_ALIASES"
            raise refusal(
                _line(event),
                f"aliases expand to more than {most:,} values ({limit})",
            )
        if len(self.stack) + height > self.limits.nesting:
            raise nesting_refusal(self.limits, _line(event))
        return value, height

    def _put(self, parent: _Open, value: Any, height: int, event: Any) -> None:
        if height >= parent.height:
            parent.height = height + 1
        if isinstance(parent.value, list):
            is_item = self.each_item and len(self.stack) == 2 and self.stack[0].key == "items"
            parent.value.append(self.each_item(value) if is_item and self.each_item else value)
        elif parent.key is _NO_KEY:
            parent.key = self._key(parent, value, event)
        else:
            if parent.key is _MERGE:
                self._merge(parent, value, event)
            else:
                parent.value[parent.key] = value
            parent.key = _NO_KEY

    def _key(self, parent: _Open, key: Any, event: Any) -> Any:
        if isinstance(key, dict | list):
            raise _TemplateLeftIn(event.start_mark)
        if key is not _MERGE and not isinstance(key, str):
            key = json.dumps(key)
        if key in parent.value and key not in (parent.merged or ()):
            if len(self.stack) == 1:
                raise refusal(_line(event), f"the key {shown(key)} appears twice; is a --- missing between documents?")
            if len(self.warnings) < 20:
                self.warnings.append(f"{_line(event)}: the key {shown(key)} appears twice, and only the last counts")
        return key if key is _MERGE else intern(key)  # manifests repeat a few keys, and checked ones keep them

    def _merge(self, parent: _Open, sources: Any, event: Any) -> None:
        for source in reversed(sources) if isinstance(sources, list) else [sources]:
            if not isinstance(source, dict):
                raise refusal(_line(event), "<< needs a mapping, or a list of mappings")
            parent.value.update(source)
            parent.merged = parent.merged or set()
            parent.merged.update(source)


def _line(event: Any) -> str:
    return f"line {event.start_mark.line + 1}"


class _KubectlDumper(_Dumper):  # type: ignore[misc,valid-type]
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> Any:
        is_ambiguous = not isinstance(_plain_scalar(text), str) or _FLOAT.fullmatch(text)
        return self.represent_scalar("tag:yaml.org,2002:str", text, '"' if is_ambiguous else None)


_KubectlDumper.add_representer(str, _KubectlDumper.represent_text)


def dump_yaml(value: Any) -> str:
    """Text that reads back as `value` here, in kubectl and in PyYAML."""
    return str(yaml.dump(value, Dumper=_KubectlDumper, sort_keys=False, allow_unicode=True, width=120))
