"""Puts a scenario's cluster in place at t=0."""
