"""Counterexamples and admissible points. Only rigorous evaluation accepts a proposed point."""

from proofs.refute.refuter import Refuter, find_admissible_points
from proofs.refute.witness import Witness, confirm_witness

__all__ = ["Refuter", "Witness", "confirm_witness", "find_admissible_points"]
