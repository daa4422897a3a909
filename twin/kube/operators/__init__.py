"""What each operator makes of its custom resources, as functions from manifests to manifests."""
