"""Files packed with gzip, tar or zip. They are told by their first bytes, and nothing is written to disk."""

from __future__ import annotations

import gzip
import io
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, Any

ERRORS = (EOFError, zlib.error, tarfile.TarError, zipfile.BadZipFile, NotImplementedError)


def gunzipped(head: bytes, raw: io.RawIOBase) -> Any:
    """A stream of the unpacked bytes, or None if the file is not gzip."""
    return gzip.GzipFile(fileobj=io.BufferedReader(raw)) if head.startswith(b"\x1f\x8b") else None


def members(head: bytes, raw: io.RawIOBase) -> Iterator[tuple[str, IO[bytes]]] | None:
    """The name and the stream of each file inside, or None if the file is no archive."""
    if head[257:262] == b"ustar":
        return _tar_members(raw)
    return _zip_members(raw) if head.startswith(b"PK\x03\x04") else None


def _tar_members(raw: io.RawIOBase) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(fileobj=io.BufferedReader(raw), mode="r|") as archive:
        for member in archive:
            if member.isfile() and (stream := archive.extractfile(member)):
                yield member.name, stream


def _zip_members(raw: io.RawIOBase) -> Iterator[tuple[str, IO[bytes]]]:
    with zipfile.ZipFile(io.BytesIO(raw.readall())) as archive:
        for member in archive.infolist():
            if member.flag_bits & 1:
                raise zipfile.BadZipFile("it is encrypted; unpack it first")
            if not member.is_dir():
                with archive.open(member) as stream:
                    yield member.filename, stream
