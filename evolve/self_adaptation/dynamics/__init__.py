"""Appendix B: how a population, or an ant, spreads over a neutral set."""
