"""A call of a use case, in the form in which it can be handed to a worker. Workers do not import Litestar."""

from __future__ import annotations

import pickle
import struct
import zlib
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec

from twin.kube.faults import refusal
from twin.kube.manifests.yaml import load_document, nesting_refusal
from twin.kube.text import decode_text
from twin.scenario.limits import variable
from twin.service.core import Service
from twin.service.errors import TooLarge
from twin.service.limits import ServiceLimits, check_values

HEADER = struct.Struct("!Q")

_QUICK_BYTES = 32 << 10
_GZIP = 16 + zlib.MAX_WBITS


class Body(NamedTuple):
    data: bytes
    is_yaml: bool
    is_packed: bool

    @property
    def is_small(self) -> bool:
        return len(self.data) <= _QUICK_BYTES and not self.is_packed and not self.is_yaml

    def decode(self, limits: ServiceLimits) -> Any:
        data = _unpack(self.data, limits.body_bytes) if self.is_packed else self.data
        if not data or data.isspace():
            return {}
        if len(data) > limits.body_values:
            check_values([data], limits, may_be_yaml=self.is_yaml)
        if self.is_yaml:
            return load_document(data, limits.input)
        try:
            return msgspec.json.decode(decode_text(data))
        except RecursionError:
            raise nesting_refusal(limits.input) from None
        except (msgspec.DecodeError, UnicodeError) as error:
            raise refusal("", f"the body is not valid JSON: {str(error).removeprefix('JSON is malformed: ')}") from None


class UseCaseCall(NamedTuple):
    """A use case with its arguments."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]

    @property
    def is_small(self) -> bool:
        return all(argument.is_small for argument in self.arguments if isinstance(argument, Body))

    def run(self, service: Service) -> Any:
        arguments = [item.decode(service.limits) if isinstance(item, Body) else item for item in self.arguments]
        return self.function(service, *arguments, **self.keywords)


def frame(value: object) -> tuple[bytes, bytes]:
    data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return HEADER.pack(len(data)), data


def _unpack(data: bytes, most: int) -> bytes:
    stream = zlib.decompressobj(_GZIP)
    try:
        unpacked = stream.decompress(data, most + 1)
    except zlib.error:
        raise refusal("", "the body is not gzip, although its Content-Encoding says so") from None
    if len(unpacked) > most:
        raise too_large("unpacks to", most)
    if not stream.eof or stream.unused_data:
        raise refusal("", "the body is not one whole gzip stream")
    return unpacked


def too_large(verb: str, most: int) -> TooLarge:
    return TooLarge(f"The body {verb} more than {most:,} bytes, the limit on body size ({variable('body_bytes')}).")
