"""Follows a live cluster through kubectl, which only ever gets. Its lines are a watch stream, with times."""

from __future__ import annotations

import queue
import re
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, NamedTuple
from urllib.parse import urlencode

import msgspec

from twin.importers.live import complaints_in, kubectl_command
from twin.importers.recordings.writes import RECORDED_KINDS, Cleaner, Key, Remarks, dig, version_of, with_fields
from twin.kube.faults import InvalidInput, refusal
from twin.kube.kinds import MODELLED
from twin.kube.shared import Json
from twin.kube.text import decode_text
from twin.scenario.times import format_timestamp

_NEEDED = ("Node", "Pod")
_PAGE = 500
_WATCH_S = 300  # the server ends each watch by then; the client gives up a little later, if the line has gone dead
_FIRST_RETRY_S, _LONGEST_RETRY_S = 0.25, 10.0
_CATCHING_UP_S = 3.0
_JOIN_S = 0.1
_EXPIRED = re.compile(r"\((Expired|Gone)\)|[Tt]oo (old|large) resource version")


class Listed(NamedTuple):
    """The news that a kind's first listing is over; `problem` says why there is none."""

    kind: str
    problem: str | None = None


Message = Json | Listed | str  # a line for the file, progress, or a warning


class _Failed(Exception):
    pass


class Recorder:
    """Follows a live cluster, with one thread and one kubectl for each kind."""

    def __init__(self, context: str | None) -> None:
        self.messages = queue.Queue[Message | Exception]()
        self.stopped = threading.Event()
        self._command = kubectl_command(context, "get", "--raw")
        self._processes: set[subprocess.Popen[bytes]] = set()
        self._lock = threading.Lock()
        self._threads = [threading.Thread(target=self._guarded, args=(kind,), daemon=True) for kind in RECORDED_KINDS]
        self._unlisted = set(RECORDED_KINDS)

    def __enter__(self) -> Recorder:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self.stopped.set()
            for process in self._processes:
                process.kill()
        for thread in self._threads:
            thread.join(_JOIN_S)

    @property
    def has_listed(self) -> bool:
        return not self._unlisted

    def take(self, wait_s: float) -> Json | str | None:
        """The next line or warning, if one comes in time. Raises InvalidInput if the cluster cannot be read."""
        try:
            message = self.messages.get(timeout=wait_s)
        except queue.Empty:
            return None
        if isinstance(message, Exception):
            raise message
        if not isinstance(message, Listed):
            return message
        self._unlisted.discard(message.kind)
        if message.problem and message.kind in _NEEDED:
            raise refusal("", f"kubectl cannot list {MODELLED[message.kind].plural}: {message.problem}")
        return message.problem and f"{MODELLED[message.kind].plural} are not recorded: {message.problem}"

    @contextmanager
    def get(self, path: str, query: dict[str, Any]) -> Iterator[IO[bytes]]:
        command = [*self._command, f"{path}?{urlencode(query)}", f"--request-timeout={_WATCH_S + 30}s"]
        with tempfile.TemporaryFile() as errors:
            with self._lock:
                if self.stopped.is_set():
                    raise _Failed("stopped")
                process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors)
                self._processes.add(process)
            with process:
                try:
                    assert process.stdout is not None
                    yield process.stdout
                except BaseException:
                    process.kill()
                    raise
                finally:
                    process.wait()
                    with self._lock:
                        self._processes.discard(process)
            if process.returncode:
                complaint = "".join(complaints_in(errors)[-1:])[:500]
                raise _Failed(complaint or f"kubectl ended with status {process.returncode}")

    def _guarded(self, kind: str) -> None:
        try:
            _Follower(self, kind).run()
        except Exception as error:
            self.messages.put(error)


class _Follower:
    def __init__(self, recorder: Recorder, kind: str) -> None:
        self._recorder, self._kind, self._send = recorder, kind, recorder.messages.put
        group_version, self._plural = MODELLED[kind].api_version, MODELLED[kind].plural
        self._path = f"/{'apis' if '/' in group_version else 'api'}/{group_version}/{self._plural}"
        self._version = ""
        self._known: dict[Key, Json] = {}

    def run(self) -> None:
        try:
            self._list(is_first=True)
        except _Failed as failure:
            self._send(Listed(self._kind, str(failure)))
            return
        self._send(Listed(self._kind))
        retry_s, problem = _FIRST_RETRY_S, None
        while not self._recorder.stopped.is_set():
            version, began_s, earlier = self._version, time.monotonic(), problem
            problem = self._resume(earlier)
            if self._version != version or time.monotonic() - began_s > _LONGEST_RETRY_S:
                retry_s, earlier = _FIRST_RETRY_S, None
            # Ctrl-C reaches kubectl a moment before the recorder stops.
            if not self._recorder.stopped.wait(retry_s) and problem and not earlier:
                self._send(f"the watch of {self._plural} dropped, and is being resumed: {problem}")
            retry_s = min(2 * retry_s, _LONGEST_RETRY_S)

    def _resume(self, problem: _Failed | None) -> _Failed | None:
        """Watches until the watch ends, and returns what went wrong, if anything did."""
        try:
            if problem and _EXPIRED.search(str(problem)):
                self._list(is_first=False)
                self._send(
                    f"the changes to {self._plural} had expired; they were listed again, so steps may be missing"
                )
            self._watch(is_late=problem is not None)
        except _Failed as failure:
            return failure
        return None

    def _list(self, is_first: bool) -> None:
        items, query = list[Any](), dict[str, Any](limit=_PAGE)
        while True:
            with self._recorder.get(self._path, query) as stream:
                data = stream.read()
            page = _decoded(data)
            items += filter(None, map(self._redacted, page.get("items") or ()))
            if not (token := dig(page, "metadata", "continue")):
                break
            query["continue"] = token
        self._version = str(version_of(page))
        if is_first:
            self._send({"apiVersion": MODELLED[self._kind].api_version, "kind": f"{self._kind}List", "items": []})
        present = dict(items)
        for key, old in list(self._known.items()):
            if dig(present.get(key), "metadata", "uid") != dig(old, "metadata", "uid"):
                version = str(version_of(present[key]) - 1) if key in present else self._version
                self._emit("DELETED", key, with_fields(old, "metadata", resourceVersion=version), listed=False)
        for key, manifest in items:
            if is_first:
                self._emit("ADDED", key, manifest, time=_now(), listed=True)
            elif version_of(manifest) != version_of(self._known.get(key)):
                self._emit("MODIFIED" if key in self._known else "ADDED", key, manifest, listed=False)

    def _watch(self, is_late: bool) -> None:
        """Follows one watch. What it catches up on after a gap gets no time, so the import goes by its stamps."""
        query = {"watch": "true", "resourceVersion": self._version, "allowWatchBookmarks": "true"}
        late_until_s = None
        with self._recorder.get(self._path, query | {"timeoutSeconds": _WATCH_S}) as stream:
            for line in stream:
                event = _decoded(line)
                if event.get("type") == "ERROR":
                    raise _Failed(f"({dig(event, 'object', 'reason')}) {dig(event, 'object', 'message')}"[:500])
                # Counted from the first answer, since kubectl may take any time to start and to log in.
                late_until_s = late_until_s or time.monotonic() + (_CATCHING_UP_S if is_late else -1)
                if event.get("type") != "BOOKMARK" and (found := self._redacted(event.get("object"))):
                    extra: Json = {"listed": False} if time.monotonic() < late_until_s else {"time": _now()}
                    self._emit(str(event.get("type")), *found, **extra)
                self._version = str(version_of(event.get("object")) or self._version)

    def _emit(self, event_type: str, key: Key, manifest: Json, **extra: object) -> None:
        if event_type == "DELETED":
            self._known.pop(key, None)
        else:
            self._known[key] = manifest
        self._send({"type": event_type, **extra, "object": manifest})

    def _redacted(self, raw: Any) -> tuple[Key, Json] | None:
        """The clean object, with what tells the order of changes and who made them."""
        key = Key(self._kind, str(dig(raw, "metadata", "namespace") or ""), str(dig(raw, "metadata", "name")))
        remarks = Remarks()
        if not isinstance(raw, dict) or (manifest := Cleaner(remarks).clean(raw, key)) is None:
            for line in remarks.lines():
                self._send(line)
            return None
        managers = [
            {field: entry[field] for field in ("manager", "time", "subresource") if field in entry}
            for entry in raw["metadata"].get("managedFields") or ()
        ]
        return key, with_fields(
            manifest, "metadata", resourceVersion=str(version_of(raw)), managedFields=managers or None
        )


def _decoded(data: bytes) -> Json:
    try:
        return msgspec.json.decode(decode_text(data), type=dict)
    except (msgspec.DecodeError, InvalidInput):
        raise _Failed("kubectl's output broke off, or is not JSON") from None


def _now() -> str:
    return format_timestamp(time.time_ns() // 1_000_000)
