"""Finds changes that would help, by trying each on a fork."""
