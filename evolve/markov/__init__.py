"""Finite Markov chains, solved in exact rationals or with rigorous enclosures. Knows no algorithm.

>>> from fractions import Fraction
>>> coin = Chain.build(["tails"], lambda _: {"heads": Fraction(1, 2)}, lambda s: s == "heads")
>>> hitting_times(coin)["tails"]
Fraction(2, 1)
"""

from evolve.markov.chain import MAX_STATES, Chain, SizeLimitError
from evolve.markov.enclosure import Enclosure, refine_enclosure, refine_enclosures
lazy from evolve.markov.queries import hitting_times, reach_probabilities, within_probability
lazy from evolve.markov.solve import LinearSolver, solve_stationary

__all__ = [
    "MAX_STATES",
    "Chain",
    "Enclosure",
    "LinearSolver",
    "SizeLimitError",
    "hitting_times",
    "reach_probabilities",
    "refine_enclosure",
    "refine_enclosures",
    "solve_stationary",
    "within_probability",
]
