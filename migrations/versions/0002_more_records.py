"""More kinds and fields of records, and removed events. No table changes.

The revision alone matters: release 0.1.0 cannot read these rows, so it must refuse the database.
"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    pass


def downgrade() -> None:
    if op.get_context().as_sql or op.get_bind().scalar(sa.text("SELECT count(*) FROM scenarios")):
        raise RuntimeError("Only a database with no scenarios can go back to 0001, which may not be able to read them.")
