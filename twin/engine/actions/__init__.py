"""What each timeline event does."""
