"""Claims as problems for any SMT solver."""

from proofs.export.smt2.formulas import format_symbol
from proofs.export.smt2.problem import write_problem

__all__ = ["format_symbol", "write_problem"]
