"""Immutable values that many records hold and that are kept, in memory and in the store, once."""

from __future__ import annotations

import threading
from hashlib import blake2b
from typing import Any, ClassVar, Self, TypeVar, cast
from weakref import ref

import msgspec

Json = dict[str, Any]
View = TypeVar("View")

canonical_json = msgspec.json.Encoder(order="sorted").encode


class _Instances(dict[str, "ref[Shared]"]):
    """Weak references by digest. Dead ones go in batches, which is cheaper than a WeakValueDictionary's callbacks."""

    _FEWEST_TO_SWEEP = 1000
    _sweep_at = _FEWEST_TO_SWEEP

    def add(self, value: Shared) -> None:
        self[value.digest] = ref(value)
        if len(self) >= self._sweep_at:
            for digest in [digest for digest, entry in self.items() if entry() is None]:
                del self[digest]
            self._sweep_at = max(self._FEWEST_TO_SWEEP, 2 * len(self))


_instances, _lock = _Instances(), threading.Lock()


def digest_of(encoded: bytes) -> str:
    return blake2b(encoded, digest_size=10).hexdigest()


def interned(digest: str) -> Shared | None:
    """The value with that digest, if this process holds it."""
    return entry() if (entry := _instances.get(digest)) else None


class Shared:
    """An interned value. Equal content gives the same instance, so derived values are worked out once."""

    stored_as: ClassVar[str]  # a part of every digest, which stored records refer to

    def __init__(self, digest: str, encoded: bytes) -> None:
        self.digest = digest
        self.encoded = encoded

    @classmethod
    def decode(cls, encoded: bytes, *known: Any) -> Self:
        """The instance for canonical JSON, as `encoded` holds it. What is `known` of it goes to the constructor."""
        digest = digest_of(cls.stored_as.encode() + encoded)
        with _lock:
            if (found := interned(digest)) is None:
                _instances.add(found := cls(digest, encoded, *known))
        return found  # type: ignore[return-value]

    def __reduce__(self) -> tuple[Any, tuple[bytes]]:
        return type(self).decode, (self.encoded,)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.encoded.decode()})"


class Document(Shared):
    """A whole manifest."""

    stored_as = "Document"

    def __init__(self, digest: str, encoded: bytes) -> None:
        self.digest, self.encoded = digest, encoded
        self._views: dict[type, Any] = {}

    @classmethod
    def of(cls, manifest: Json) -> Document:
        return cls.decode(canonical_json(manifest))

    def json(self) -> Json:
        """A new copy, which the caller may change."""
        return cast("Json", msgspec.json.decode(self.encoded))

    def view(self, shape: type[View]) -> View:
        """The manifest as one of the types in `twin.kube.objects`."""
        view: View | None = self._views.get(shape)
        if view is None:
            view = self._views[shape] = msgspec.json.decode(self.encoded, type=shape)
        return view


class Api(msgspec.Struct, frozen=True, kw_only=True, rename="camel", omit_defaults=True):
    """Base of the typed views of manifests. A view names only the fields that the simulation reads."""
