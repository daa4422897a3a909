"""The kubelet, and the controllers that act when a node goes silent."""
