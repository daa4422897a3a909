"""The controllers that change how many nodes or pods there are."""
