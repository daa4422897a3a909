"""One module per upstream controller, plus the kubelet, the descheduler and the autoscaler."""
