"""A scenario from uploaded dumps, manifests and logs. A file's name is only ever a label: no path is opened."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from hashlib import blake2b

from msgspec.structs import replace
from multipart import MultipartError, MultipartSegment, PushMultipartParser, parse_options_header

from twin.importers.namespaces import check_namespace
from twin.importers.reader import Upload, read_inputs
from twin.importers.recordings import WHOLE, Cut, import_content
from twin.importers.snapshot import parse_imported
from twin.importers.sources import READ_ERRORS, Allowance, open_sources
from twin.importers.uploads import read_uploaded_scenario
from twin.kube.faults import InvalidInput, refusal, shown, suggestion
from twin.kube.text import decode_text
from twin.results.views import ScenarioView
from twin.scenario.limits import Limits
from twin.service.core import Service
from twin.service.limits import check_values

_OPTIONS = ("name", "from", "to", "causesOnly", "namespace")
_MOST_PARTS = 10_000
_LONGEST_OPTION = 300
_LONGEST_NAME = 200


def import_form(
    service: Service, data: bytes, content_type: str, query: dict[str, str], key: str | None
) -> ScenarioView:
    """Stores the scenario in a multipart body. Fields with a file name are inputs; the rest add to `query`."""
    uploads, options = _read_form(data, content_type)
    options = query | options
    causes_only = options.get("causesOnly", "false").lower()
    if causes_only not in ("true", "false"):
        raise refusal("causesOnly", f"must be true or false, not {shown(causes_only)}")
    cut = Cut(options.get("from") or None, options.get("to") or None, causes_only == "true")
    return import_uploads(
        service, uploads, cut, options.get("name") or "imported", key, options.get("namespace") or None
    )


def import_uploads(
    service: Service, uploads: list[Upload], cut: Cut, name: str, key: str | None = None, namespace: str | None = None
) -> ScenarioView:
    check_namespace(namespace, "namespace")
    limits = upload_limits(service, uploads)
    parsed = read_uploaded_scenario(uploads, limits) if cut == WHOLE else None
    if parsed is None:
        content = read_inputs(uploads, limits)
        content.namespace = namespace
        parsed = parse_imported(import_content(content, cut, name=name, limits=limits), limits)
    elif namespace:
        raise refusal("namespace", "is for dumps and manifests, but the upload holds a scenario")
    fingerprint = repr((name, cut, [blake2b(upload.data).hexdigest() for upload in uploads])) + (namespace or "")
    return service.create_parsed(parsed, key, fingerprint)


def upload_limits(service: Service, uploads: list[Upload]) -> Limits:
    """The limits for reading these uploads. It refuses them if they hold too many values."""
    # What is unpacked is held in memory, as a body is.
    most_bytes = min(service.limits.input.unpacked_bytes, service.limits.body_bytes)
    check_values(_unpacked(uploads, most_bytes), service.limits, may_be_yaml=True)
    return replace(service.limits.input, unpacked_bytes=most_bytes)


def _unpacked(uploads: list[Upload], most_bytes: int) -> Iterator[bytes]:
    allowance = Allowance(most_bytes)
    for upload in uploads:
        with suppress(InvalidInput, *READ_ERRORS):  # the reader meets the same fault, and names it
            for source in open_sources(upload, True, allowance):
                while piece := source.read(1 << 20):
                    yield piece


def _read_form(data: bytes, content_type: str) -> tuple[list[Upload], dict[str, str]]:
    uploads, options = list[Upload](), dict[str, str]()
    for segment, content in form_parts(data, content_type):
        field = segment.name or ""
        if segment.filename is not None or (field not in _OPTIONS and len(content) > _LONGEST_OPTION):
            uploads.append(upload_of(segment, content))
        elif field in _OPTIONS:
            options[field] = decode_text(content, field)[:_LONGEST_OPTION]
        else:
            raise refusal(
                field[:100], f"is neither a file nor one of {', '.join(_OPTIONS)}{suggestion(field, _OPTIONS)}"
            )
    if not uploads:
        raise refusal("files", "is required: send each input as a file of the form, as `curl -F files=@dump.json` does")
    return uploads, options


def upload_of(segment: MultipartSegment, content: bytes) -> Upload:
    """A part of the field `folder` whose name is a path counts as found in a folder."""
    name = segment.filename or segment.name or "upload"
    return Upload(name[:_LONGEST_NAME], content, named=segment.name != "folder" or "/" not in name)


def form_parts(data: bytes, content_type: str) -> list[tuple[MultipartSegment, bytes]]:
    boundary = parse_options_header(content_type)[1].get("boundary", "")
    parts: list[tuple[MultipartSegment, list[bytes]]] = []
    try:
        with PushMultipartParser(boundary, len(data), max_segment_count=_MOST_PARTS) as parser:
            for piece in parser.parse(data):
                if isinstance(piece, MultipartSegment):
                    parts.append((piece, []))
                elif piece:
                    parts[-1][1].append(bytes(piece))
    except (MultipartError, UnicodeError) as error:
        raise refusal("", f"the body is not valid multipart/form-data: {error}") from None
    return [(segment, b"".join(pieces)) for segment, pieces in parts]
