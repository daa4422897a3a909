"""The cloud under the cluster: its zones and its machines."""
