"""Replays what a real cluster did, and hands over to the controllers in a fork."""
