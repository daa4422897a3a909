"""The public types of requests and replies: camelCase on the wire, with times in seconds. Light to import."""
