"""Tactics that argue by cases, by contradiction, or from integrality."""
