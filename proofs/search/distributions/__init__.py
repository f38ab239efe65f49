"""Estimates of probabilities and expected values, from the lemmas about each distribution."""
