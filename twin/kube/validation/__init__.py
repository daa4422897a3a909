"""What the API server checks when an object is created. `twin.kube.manifest` is the way in."""
