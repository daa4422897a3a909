"""Explains how a pod came to be as it is."""
