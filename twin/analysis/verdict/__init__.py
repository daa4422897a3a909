"""Judges a scenario's expectations."""
