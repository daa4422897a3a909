"""A digital twin of Kubernetes scheduling."""
