"""The use cases that the API, the command line and Python callers share."""
