"""The first tables."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

WORD = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
SCENARIO = sa.text("(scenario + 0)")  # twin/store/tables.py says why


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _create_child(name: str, key: sa.Column[Any], *columns: sa.Column[Any], **options: Any) -> None:
    op.create_table(
        name,
        *_required(sa.Integer, "scenario"),
        key,
        *columns,
        *_required(sa.LargeBinary, "data"),
        sa.PrimaryKeyConstraint("scenario", key.name),
        **options,
    )


def upgrade() -> None:
    op.create_table(
        "scenarios",
        sa.Column("number", sa.Integer, primary_key=True),
        *_required(WORD, "id"),
        *_required(sa.BigInteger, "version", "now_ms", "head", "decisions"),
        *_required(sa.Integer, "events"),
        *_required(sa.BigInteger, "created_ms", "updated_ms"),
        *_required(sa.LargeBinary, "details"),
        sa.Column("progress", sa.LargeBinary),
        sqlite_autoincrement=True,
    )
    op.create_index("scenarios_by_id", "scenarios", ["id"], unique=True)

    _create_child(
        "versions",
        *_required(sa.BigInteger, "since", "since_ms"),
        sa.Column("until", sa.BigInteger),
        sa.Column("until_ms", sa.BigInteger),
        sa.Column("cause", WORD),
        *_required(WORD, "kind", "scope"),
        sqlite_with_rowid=False,
    )
    op.create_index("versions_by_scope", "versions", [SCENARIO, "kind", "scope"])
    _create_child("shared_values", *_required(WORD, "digest"))

    _create_child(
        "decisions",
        *_required(sa.BigInteger, "seq", "at_ms", "change"),
        *_required(WORD, "namespace", "pod", "workload", "outcome"),
        sa.Column("node", WORD),
        sqlite_with_rowid=False,
    )
    for column in ("workload", "pod", "node"):
        op.create_index(f"decisions_by_{column}", "decisions", [SCENARIO, column, "seq"])
    refused = sa.text("outcome <> 'scheduled'")
    op.create_index(
        "refusals", "decisions", [SCENARIO, "outcome", "seq"], sqlite_where=refused, postgresql_where=refused
    )

    _create_child(
        "events", *_required(sa.Integer, "position"), *_required(WORD, "id"), *_required(sa.BigInteger, "at_ms")
    )
    op.create_index("events_by_id", "events", ["scenario", "id"], unique=True)
    op.create_index("events_by_time", "events", ["scenario", "at_ms", "position"])
    _create_child("expectations", *_required(sa.Integer, "position"))

    op.create_table(
        "keyed_calls",
        sa.Column("key", WORD, primary_key=True),
        *_required(sa.Integer, "scenario"),
        *_required(WORD, "fingerprint"),
        sa.Column("goal", sa.LargeBinary),
        sa.Column("reply", sa.LargeBinary),
    )
    op.create_index("keyed_calls_by_scenario", "keyed_calls", ["scenario"])


def downgrade() -> None:
    for name in ("keyed_calls", "expectations", "events", "decisions", "shared_values", "versions", "scenarios"):
        op.drop_table(name)
