"""Turns what users wrote into checked scenarios, events and settings."""
