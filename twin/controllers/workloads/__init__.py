"""The controllers that make and roll pods."""
