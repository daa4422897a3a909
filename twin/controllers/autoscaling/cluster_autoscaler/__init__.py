"""Node autoscaling, after the documentation of Cluster Autoscaler and with its defaults."""
