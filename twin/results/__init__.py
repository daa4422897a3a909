"""The public types of replies, as they cross the wire. Light to import."""
