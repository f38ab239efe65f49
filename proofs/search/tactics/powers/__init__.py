"""Tactics that compare powers and logarithms with one another."""
