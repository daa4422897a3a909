"""Files, dumps, audit logs and watch streams, turned into scenarios."""
