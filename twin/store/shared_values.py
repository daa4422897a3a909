"""Reading the shared values that stored records name by digest. A large read may need tens of thousands."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, select

from twin.kube.shared import interned
from twin.store.lineage import Lineage
from twin.store.tables import shared_values
from twin.store.versions import BATCH

_DIGEST = re.compile(rb'"([0-9a-f]{20})"')
_BY_DIGEST = select(shared_values.c.digest, shared_values.c.data).where(
    shared_values.c.scenario == bindparam("own"), shared_values.c.digest.in_(bindparam("wanted", expanding=True))
)
# A digest names the same bytes in every scenario, so it does not matter whose the neighbours are.
_WITH_NEIGHBOURS = """
    SELECT near.digest, near.data FROM shared_values AS own, shared_values AS near
    WHERE own.scenario = ? AND own.digest = ? AND near.rowid BETWEEN own.rowid AND own.rowid + ?
        AND (near.rowid = own.rowid OR length(near.data) < 4000)
"""
_MOST_NEIGHBOURS, _MOST_UNASKED = 64, 20_000


class SharedValues:
    """Fetches with each value some that are likely to be asked for next."""

    def __init__(self, connection: Connection) -> None:
        self.source: Lineage = ()
        self.data_in_hand: Sequence[bytes] = ()  # of the records that are being decoded
        self._connection = connection
        self._fetched: dict[str, bytes] = {}
        self._asked = 0

    def fetch(self, digest: str) -> bytes:
        self._asked += 1
        if digest not in self._fetched:
            if self._connection.dialect.name == "sqlite":
                self._fetch_with_neighbours(digest)
            else:
                self._fetch_all_mentioned(digest)
        return self._fetched.pop(digest)

    def _fetch_with_neighbours(self, digest: str) -> None:
        """Values are read in much the order in which they were stored. A small read takes few neighbours."""
        driver: Any = self._connection.connection.driver_connection
        neighbours = min(self._asked // 4, _MOST_NEIGHBOURS) if len(self._fetched) < _MOST_UNASKED else 0
        for segment in self.source:
            self._fetched.update(driver.execute(_WITH_NEIGHBOURS, (segment.scenario, digest, neighbours)))
            if digest in self._fetched:
                return

    def _fetch_all_mentioned(self, digest: str) -> None:
        """Searching the records costs less than a round trip to Postgres for each."""
        mentioned = map(bytes.decode, set(_DIGEST.findall(b"".join(self.data_in_hand))))
        missing = {digest, *(text for text in mentioned if interned(text) is None)}
        for segment in self.source:
            wanted = sorted(missing - self._fetched.keys())
            for first in range(0, len(wanted), BATCH):
                parameters = {"own": segment.scenario, "wanted": wanted[first : first + BATCH]}
                self._fetched.update((row[0], row[1]) for row in self._connection.execute(_BY_DIGEST, parameters))
