"""Independent runs of a model, exact in distribution up to the rounding of doubles.

The transition probabilities are computed here a second time, with no code from the exact chain, so
that agreement of the two is evidence. Only adversaries and large samples use the chain.
"""
