"""The paper's algorithms with the catalogue's parameters: bounds, exact times, and runs."""

lazy from checks.diochnos.evolution.convergence import verify_convergence
lazy from checks.diochnos.evolution.hitting import Exact, solve_conjunctions
lazy from checks.diochnos.evolution.parameters import Bounds, bounds
lazy from checks.diochnos.evolution.runs import Runs, run_conjunctions

__all__ = [
    "Bounds",
    "Exact",
    "Runs",
    "bounds",
    "run_conjunctions",
    "solve_conjunctions",
    "verify_convergence",
]
