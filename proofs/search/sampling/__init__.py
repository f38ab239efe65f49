"""Floating-point evidence, which tells the search which goals to attempt."""
