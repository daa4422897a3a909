"""The processes that carry out heavy calls, so that the server stays responsive."""
