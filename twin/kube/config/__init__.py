"""The configuration files of Kubernetes' components."""
