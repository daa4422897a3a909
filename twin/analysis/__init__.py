"""Answers that are read from a history. Nothing here simulates."""
