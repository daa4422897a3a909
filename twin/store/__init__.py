"""The database: tables, queries, locks and migration, on SQLite and Postgres."""
