"""Kubernetes' vocabulary: quantities, selectors, taints, objects, defaults and validation."""
