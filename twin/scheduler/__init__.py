"""kube-scheduler 1.34 over columns."""
