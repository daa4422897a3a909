"""What the API server checks when an object is created. `twin.kube.manifests.clean` is the way in."""
