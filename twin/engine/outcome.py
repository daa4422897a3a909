"""How an action fails its event."""

from __future__ import annotations

from twin.apiserver.errors import Refused


class EventFailed(Refused):
    """An action's own refusal of its event, with the reason for the user. Any `Refused` fails an event."""
