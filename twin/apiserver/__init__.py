"""The one path for every write to a Kubernetes object, whether an event, a controller or a load makes it."""
