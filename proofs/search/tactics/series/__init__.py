"""Tactics for sums, products and factorials. Each reduces to an induction."""
