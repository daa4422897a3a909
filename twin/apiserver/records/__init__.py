"""Conversions between manifests and the records that stand for them."""
