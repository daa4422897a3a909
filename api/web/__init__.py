"""The web page: static files that use the public API, and the examples that it offers."""
