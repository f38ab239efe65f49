"""Algorithms 2 and 3 as instances of the catalogue's model `conjunctions`."""

from dataclasses import replace
from fractions import Fraction
from functools import cache

from checks.diochnos.evolution.parameters import load_builtin_definitions
from evolve.algorithms.analysis import Analysis
from evolve.algorithms.instance import Instance
from evolve.conjunctions.algebraic import to_term
from evolve.conjunctions.problem import Estimates, Problem, require_estimates
from evolve.markov import Enclosure
from proofs.checker.models import Model
from proofs.checker.parser import parse
from proofs.checker.syntax import Node


def make_conjunction_instance(problem: Problem, estimates: Estimates = "exact") -> Instance:
    """Return the instance whose goal is Perf > 1 - eps. `Problem` has validated its parameters."""
    require_estimates(estimates)
    problem.require_few_states()
    counts = {"n": problem.n, "s": problem.target_size, "q": problem.q}
    if estimates == "sampled":
        counts["R"] = problem.get_sample_size()
    reals = {"p": problem.p, "t": problem.t, "eps": problem.eps, "rate": problem.rate}
    parameters = {name: Fraction(count) for name, count in counts.items()}
    terms = {name: to_term(number) for name, number in reals.items()}
    return Instance(_get_model(estimates), frozendict(parameters | terms), is_error_inclusive=True)


def get_start(problem: Problem) -> dict[str, int]:
    return dict(zip(_get_model("exact").state_variables, problem.start, strict=True))


def enclose_mean_time(problem: Problem, estimates: Estimates = "exact") -> Enclosure:
    return Analysis(make_conjunction_instance(problem, estimates)).enclose_mean(get_start(problem))


@cache
def _get_model(estimates: Estimates) -> Model:
    name = "conjunctions-sampled" if estimates == "sampled" else "conjunctions"
    model = load_builtin_definitions("diochnos-2021").models[name]
    return replace(
        model,
        reals=(*model.reals, "eps", "rate"),
        assume=(),
        rate="rate",
        goal=Node(">", (model.fitness, parse("1 - eps", ["eps"]))),
        error=model.error if estimates == "adversarial" else Fraction(0),
    )
