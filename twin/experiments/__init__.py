"""Answers that need forks in memory: fixes and sweeps."""
