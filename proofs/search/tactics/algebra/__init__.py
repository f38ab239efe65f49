"""Tactics that treat every atom as an unknown number."""
