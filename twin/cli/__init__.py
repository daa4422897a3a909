"""The twin command."""
