"""Alembic's entry point: runs the migrations on the connection that it is given, or on the default database."""

from alembic import context
from sqlalchemy import Connection

from twin.store.database import Database, default_url
from twin.store.tables import metadata


def run(connection: Connection | None) -> None:
    context.configure(
        connection=connection,
        url=None if connection else url,
        target_metadata=metadata,
        render_as_batch=True,
        transactional_ddl=True,
    )
    with context.begin_transaction():
        context.run_migrations()


url = context.config.get_main_option("sqlalchemy.url") or default_url()
if context.is_offline_mode() or "connection" in context.config.attributes:
    run(context.config.attributes.get("connection"))
else:
    with Database(url).migrating() as own_connection:
        run(own_connection)
