"""Verdicts, summaries, reasons, fixes and sweeps."""
