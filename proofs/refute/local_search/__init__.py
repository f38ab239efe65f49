"""Randomised local search for points where a claim fails. Nothing here is trusted."""
