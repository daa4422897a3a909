"""Sweeps, which lose each zone, node or pool in turn."""
