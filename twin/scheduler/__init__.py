"""A model of kube-scheduler 1.34, which filters and scores many nodes at a time with NumPy."""
