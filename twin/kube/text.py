"""The one place where the bytes of a file, a request or kubectl's output become text."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Iterator

from charset_normalizer import from_bytes

from twin.kube.faults import Fault, InvalidInput, refusal

NOT_ASCII = bytes(range(128, 256))

_NOT_TEXT = (
    "is not text in UTF-8, UTF-16 or Windows-1252: it is binary, in another encoding, or cut off inside a character"
)
_CANDIDATES = {"utf-8": ["utf_8", "cp1252"], "utf-8-sig": ["utf_8"]}
_LOOK_BACK = 4096


def decode_text(data: bytes, path: str = "") -> str:
    """The text in `data`, without its byte order mark. Raises InvalidInput, with `path`."""
    # Left to judge by looks, the library takes some valid UTF-8 for Windows-1252 or UTF-16. So it gets only the
    # encodings that the first bytes allow, and a sample too short to judge: the first that fits every byte wins.
    announced = json.detect_encoding(data)
    match = from_bytes(
        data,
        cp_isolation=_CANDIDATES.get(announced, [announced]),
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise refusal(path, _NOT_TEXT)
    return str(match)


def decode_blocks(blocks: Iterable[bytes], start: bytes, faults: list[Fault] | None = None) -> Iterator[str]:
    """A text too long to hold, piece by piece. `start` is its first bytes.

    Given a list of `faults`, a piece that is no text is noted there and left out. Otherwise it raises InvalidInput.
    """
    # Later pieces go behind a lead that announces what the start of the text did.
    lead, unit = (b"    ", 1) if json.detect_encoding(start) in _CANDIDATES else (start[:4], 4)
    before = b""
    for piece in _whole_characters(blocks, unit):
        try:
            yield decode_text(before + piece)[len(decode_text(before)) :]
        except InvalidInput as refused:
            if faults is None:
                raise
            faults += refused.faults
        before = lead


def _whole_characters(blocks: Iterable[bytes], unit: int) -> Iterator[bytes]:
    """The same bytes, cut only after ASCII, which is never part of a longer character."""
    held = bytearray()
    for block in blocks:
        held += block
        last = len(held) - len(held) % unit
        ends = range(last, max(0, last - _LOOK_BACK), -unit)
        if end := next((end for end in ends if held[end - unit : end].isascii()), 0):
            yield bytes(held[:end])
            del held[:end]
    if held:
        yield bytes(held)


def outline(data: bytes) -> str:
    """The ASCII in some bytes. It tells the format of a file in any encoding, and of one that is cut anywhere."""
    return decode_text(data.translate(None, b"\0" + NOT_ASCII))
