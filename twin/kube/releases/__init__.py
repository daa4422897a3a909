"""What a release of Kubernetes defines: its API schema and its defaults."""
