"""The clock, and the carrying out of timeline events."""
