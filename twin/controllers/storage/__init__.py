"""The controllers that bind, provision and release volumes."""
