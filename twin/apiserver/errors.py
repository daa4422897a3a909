"""How the API server says no."""

from __future__ import annotations


class Refused(Exception):
    """A write that the API server would refuse, and that changed nothing. Its argument is the reason, for users."""
