"""Manifests as JSON: reading, cleaning, hiding secrets, comparing and patching."""
