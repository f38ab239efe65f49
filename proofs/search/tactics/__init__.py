"""Tactics: each turns a goal into simpler ones, and records the steps that justify this."""
