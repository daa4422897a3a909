"""Calls that came with an idempotency key. Each is saved in the transaction of its effect."""

from __future__ import annotations

from hashlib import blake2b
from typing import TypeVar

import msgspec
from sqlalchemy import Connection, insert, select, update

from twin.kube.faults import refusal
from twin.kube.shared import canonical_json
from twin.store.tables import keyed_calls

Value = TypeVar("Value")


class KeyedCall:
    """The stored goal and reply of a call with an idempotency key. Without a key, it remembers nothing."""

    def __init__(self, route: str, key: str | None, request: object) -> None:
        self._key = None if key is None else _digest(f"{route}\0{key}".encode(errors="backslashreplace"))
        self._fingerprint = "" if key is None else _fingerprint(request)
        self.has_key = key is not None
        self._saved = False
        self._goal: bytes | None = None
        self._reply: bytes | None = None

    def load(self, connection: Connection) -> None:
        if self._key is None:
            return
        if row := connection.execute(select(keyed_calls).where(keyed_calls.c.key == self._key)).first():
            if row.fingerprint != self._fingerprint:
                raise refusal("Idempotency-Key", "this key was used before, with another body")
            self._saved, self._goal, self._reply = True, row.goal, row.reply

    def reply(self, shape: type[Value]) -> Value | None:
        """The call's first reply, if it finished."""
        return None if self._reply is None else msgspec.json.decode(self._reply, type=shape)

    def goal(self, shape: type[Value]) -> Value | None:
        """The call's first goal, if it began."""
        return None if self._goal is None else msgspec.json.decode(self._goal, type=shape)

    def save(self, connection: Connection, scenario: int, reply: object, goal: object = None) -> None:
        if self._key is None:
            return
        values = {"goal": _encode(goal), "reply": _encode(reply)}
        if self._saved:
            connection.execute(update(keyed_calls).where(keyed_calls.c.key == self._key).values(values))
        else:
            identity = {"key": self._key, "scenario": scenario, "fingerprint": self._fingerprint}
            connection.execute(insert(keyed_calls), {**identity, **values})
        self._saved = True


def _digest(data: bytes) -> str:
    return blake2b(data, digest_size=16).hexdigest()


def _fingerprint(request: object) -> str:
    try:
        return _digest(canonical_json(request))
    except (RecursionError, TypeError, UnicodeError):  # its parser will refuse it, and say why
        return ""


def _encode(value: object) -> bytes | None:
    return None if value is None else msgspec.json.encode(value)
