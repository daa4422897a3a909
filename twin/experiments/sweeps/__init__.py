"""Loses each zone, node or pool in turn."""
