"""A model of kube-scheduler, which filters and scores many nodes at a time with NumPy."""
