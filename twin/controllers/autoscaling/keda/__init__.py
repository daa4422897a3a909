"""KEDA: a ScaledObject keeps a HorizontalPodAutoscaler, and scales to and from zero itself."""
