"""The frontier, tolerance, sample size and budget, evaluated from the catalogue's definitions."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypedDict, Unpack

from checks.catalogue import (
    Theorem,
    get_theorem,
    load,
    load_declarations,
)
from checks.diochnos.evolution.enclosures import enclosure_to_json, real_to_json
from checks.diochnos.evolution.reals import (
    format_probability,
    make_function_of_p,
    read_algebraic,
    require_digit_limit,
)
from checks.support.serialization import Json, format_rational
from evolve.conjunctions.algebraic import Real, get_sign
from evolve.conjunctions.problem import Problem, State, require_setting
from evolve.markov import Enclosure
from proofs.checker.claims import ClaimFile
from proofs.checker.errors import InputError
from proofs.checker.parser import parse
from proofs.checker.syntax import Expr, substitute
from proofs.numeric import evaluate
from proofs.numeric.inputs import NumberInput, normalize_number, read_integer, read_number

ALGORITHMS = ("2", "3", "all-p")
MAX_FRONTIER = 2_000
MAX_ALPHA = Fraction(3, 13)


class Options(TypedDict, total=False):
    """What `bounds`, `exact` and `run` share. A number left out is the certified one."""

    delta: NumberInput
    algorithm: int | str
    alpha: NumberInput | None
    tolerance: NumberInput | None
    samples: NumberInput | None
    budget: NumberInput | None
    mutation_rate: NumberInput | None
    catalogue: ClaimFile | str | Path | None


class _Definitions(NamedTuple):
    """Which definitions an algorithm uses, and the theorem about it where `covers` holds."""

    theorem: str
    covers: str
    q: str
    t: str
    family: str
    mean: str


_FRONTIER = "frontier(p, eps)"
_LOW = _Definitions("theorem-6", "p < 1/3", _FRONTIER, "tol_low(p, q)", "low", "mean_low(n, q)")
_THIRD = _LOW._replace(theorem="theorem-7", covers="p == 1/3", t="tol_third(q)")
# The listing of Algorithm 2 takes this branch for every p above 1/3.
_HALF = _Definitions("theorem-5", "p == 1/2", _FRONTIER, "tol_half(q)", "half", "mean_half(n, q)")
_UNIFORM = _HALF._replace(
    theorem="theorem-8",
    covers="alpha <= p <= top(alpha) or p == 1/3 or p == 1/2",
    q="frontier_uniform(eps)",
    t="tol_uniform(alpha, eps)",
)
_ALL_P = _Definitions(
    "all-p", "p > 0", _FRONTIER, "tol_all(p, eps, q)", "all", "mean_all(n, min(n, q))"
)


@dataclass(frozen=True)
class Bounds:
    """An algorithm's parameters. `mean_bound` bounds the mean time with accurate estimates.

    `theorem` is the one that the parameters come from. It applies only if `covered`, and `notes`
    say why not.
    """

    algorithm: str
    n: int
    p: Real
    p_text: str
    eps: Fraction
    delta: Fraction
    alpha: Fraction | None
    q: int
    t: Real
    samples: int | None
    generations: int
    mean_bound: Enclosure
    mutation_rate: Fraction | None
    definitions: dict[str, str]
    theorem: Theorem
    notes: tuple[str, ...]

    ok = True

    @property
    def covered(self) -> bool:
        return not self.notes

    def create_problem(self, target_size: NumberInput, start: State = (0, 0)) -> Problem:
        size = read_integer(target_size, "the target size")
        numbers = self.n, self.p, self.eps, size, self.q, self.t
        return Problem(*numbers, read_start(start), self.samples, self.mutation_rate)

    def to_json(self) -> Json:
        return {
            "algorithm": self.algorithm,
            "n": self.n,
            "p": self.p_text,
            "eps": format_rational(self.eps),
            "delta": format_rational(self.delta),
            "alpha": None if self.alpha is None else format_rational(self.alpha),
            "q": self.q,
            "t": real_to_json(self.t),
            "samples": None if self.samples is None else format_rational(self.samples),
            "generations": format_rational(self.generations),
            "mean_bound": enclosure_to_json(self.mean_bound),
            "mutation_rate": format_rational(self.mutation_rate or Fraction(1, self.n)),
            "definitions": self.definitions,
            "covered": self.covered,
            "notes": list(self.notes),
            "theorem": self.theorem.to_json() if self.covered or self.is_all_p else None,
        }

    @property
    def is_all_p(self) -> bool:
        return self.algorithm == "all-p"


def read_start(start: object) -> State:
    if not isinstance(start, tuple | list) or len(start) != 2:
        raise InputError("the start is two counts, of good and of bad variables: (1, 2).")
    good, bad = (read_integer(count, "each count of the start") for count in start)
    return good, bad


class _Environment:
    """Values for the names in the catalogue's definitions."""

    def __init__(self, catalogue: ClaimFile, **values: Expr) -> None:
        self.catalogue, self.values = catalogue, values

    def instantiate(self, formula: str, condition: bool = False) -> Expr:
        return substitute(
            parse(formula, self.values, self.catalogue.macros, condition), self.values
        )

    def evaluate_integer(self, formula: str) -> int:
        return read_integer(evaluate.evaluate_rational(self.instantiate(formula)), formula)

    def is_satisfied(self, formula: str) -> bool:
        return bool(evaluate.evaluate_condition(self.instantiate(formula, condition=True)))

    def evaluate_real(self, formula: str, p: Real) -> Real:
        others = {name: value for name, value in self.values.items() if name != "p"}
        return make_function_of_p(self.catalogue, formula, **others)(p)


def bounds(n: NumberInput, p: NumberInput, eps: NumberInput, **options: Unpack[Options]) -> Bounds:
    """The certified parameters of Algorithm 2 (the default), Algorithm 3 or `"all-p"`.

    >>> found = bounds(100, "1/2", "1/10")
    >>> found.q, found.t
    (5, Fraction(1, 1024))
    """
    if unknown := sorted(options.keys() - Options.__optional_keys__):
        known = ", ".join(Options.__annotations__)
        raise InputError(f"there is no option `{unknown[0]}`. Use: {known}.")
    try:
        return _compute_bounds(read_integer(n, "n", 1), p, _read_rational(eps, "eps"), options)
    except (evaluate.PrecisionError, evaluate.UndefinedTermError) as error:
        raise InputError(
            f"the parameters are past the limit of exact evaluation ({error}). "
            "Take a larger eps or tolerance, or a p with fewer digits."
        ) from None


def _compute_bounds(n: int, given_p: NumberInput, eps: Fraction, options: Options) -> Bounds:
    p_expr, p = read_algebraic(given_p, "p")
    require_setting(n, p, eps)
    delta = _read_rational(options.get("delta", Fraction(1, 20)), "delta")
    if not 0 < delta < 1:
        raise InputError("delta is a probability of failure; give one strictly between 0 and 1.")
    algorithm = str(options.get("algorithm", "2"))
    alpha = _read_optional_rational(options.get("alpha"), "alpha")
    selected = _select_definitions(algorithm, p, alpha)
    catalogue = _load_catalogue(options.get("catalogue"), algorithm)
    environment = _Environment(catalogue, n=Fraction(n), p=p_expr, eps=eps, delta=delta)
    if alpha is not None:
        environment.values["alpha"] = alpha
    definitions = {
        "q": selected.q,
        "t": selected.t,
        "samples": f"samples_{selected.family}(t, n, q, delta)",
        "generations": f"budget_{selected.family}(n, q, delta)",
        "mean_bound": selected.mean,
    }

    q = environment.evaluate_integer(selected.q)
    if q > MAX_FRONTIER:
        raise InputError(
            f"the frontier q = {q:,} is past the limit of {MAX_FRONTIER:,}. "
            "Take a smaller p or a larger eps."
        )
    environment.values["q"] = Fraction(q)
    t, t_expr = environment.evaluate_real(selected.t, p), environment.instantiate(selected.t)
    notes = (
        []
        if environment.is_satisfied(selected.covers)
        else [_describe_uncovered_p(algorithm, environment)]
    )
    if (
        not load_builtin_definitions(_get_catalogue_name(algorithm)).macros.items()
        <= catalogue.macros.items()
    ):
        notes.append("No theorem covers this catalogue: it changes the built-in definitions.")
    if (given_tolerance := options.get("tolerance")) is not None:
        tolerance, t_expr = _read_tolerance(given_tolerance, environment, p)
        if not (tolerance == t or (selected is _ALL_P and get_sign(t - tolerance) > 0)):
            notes.append("No theorem covers this tolerance: it is not the certified one.")
        t = tolerance
        definitions["t"] = "given"
    environment.values["t"] = t_expr

    def resolve_count(name: str, given: NumberInput | None, minimum: int) -> int | None:
        certified = (
            environment.evaluate_integer(definitions[name])
            if get_sign(t) or name != "samples"
            else None
        )
        if given is None:
            return certified
        chosen = read_integer(_read_rational(given, name), name, minimum)
        # The union bound over all estimates is for the certified budget and no longer one.
        if certified is None or chosen < certified or (name != "samples" and chosen > certified):
            notes.append(f"No theorem covers this number of {name}: it is not the certified one.")
        definitions[name] = "given"
        return chosen

    samples = resolve_count("samples", options.get("samples"), 1)
    generations = resolve_count("generations", options.get("budget"), 0) or 0
    rate = _read_optional_rational(options.get("mutation_rate"), "the mutation rate")
    if rate not in (None, Fraction(1, n)):
        notes.append("No theorem covers this mutation rate: it is not 1/n.")
    result = Bounds(
        *(
            algorithm,
            n,
            p,
            format_probability(p_expr),
            eps,
            delta,
            alpha,
            q,
            t,
            samples,
            generations,
        ),
        Enclosure(*evaluate.enclose_value(environment.instantiate(selected.mean))),
        rate,
        definitions,
        get_theorem(selected.theorem),
        tuple(notes),
    )
    result.create_problem(0)  # the problem checks the remaining ranges
    return result


def _read_tolerance(given: NumberInput, environment: _Environment, p: Real) -> tuple[Real, Expr]:
    """A number, or a formula in n, p, eps, delta, q and, for Algorithm 3, alpha."""
    normalized = normalize_number(given)
    formula = normalized if isinstance(normalized, str) else format_rational(normalized)
    try:
        value, t_expr = environment.evaluate_real(formula, p), environment.instantiate(formula)
    except (ValueError, ArithmeticError) as error:
        raise InputError(
            f"the tolerance must be a rational number, or a formula such as 4^-q: {error}"
        ) from None
    if get_sign(value) < 0:
        raise InputError("the tolerance is negative; give 0 or more.")
    return value, t_expr


def _select_definitions(algorithm: str, p: Real, alpha: Fraction | None) -> _Definitions:
    if algorithm not in ALGORITHMS:
        raise InputError(f"there is no algorithm `{algorithm}`. Use: {', '.join(ALGORITHMS)}.")
    if algorithm == "3":
        if alpha is None or not 0 < alpha <= MAX_ALPHA:
            raise InputError(
                "Algorithm 3 needs --alpha, the least p to serve: above 0, up to 3/13."
            )
        return _UNIFORM
    if alpha is not None:
        raise InputError("only Algorithm 3 takes alpha. Add --algorithm 3, or leave alpha out.")
    return _ALL_P if algorithm == "all-p" else (_THIRD, _HALF, _LOW)[get_sign(3 * p - 1)]


def _describe_uncovered_p(algorithm: str, environment: _Environment) -> str:
    if algorithm == "3" and environment.is_satisfied("alpha <= p <= 1/2"):
        advice = "This project's result for every p, which is not refereed, does."
    else:
        advice = "--algorithm all-p has a tolerance for every p (this project's, not refereed)."
    return f"No theorem of the paper covers this p with Algorithm {algorithm}. {advice}"


def _load_catalogue(given: ClaimFile | str | Path | None, algorithm: str) -> ClaimFile:
    if given is None:
        return load_builtin_definitions(_get_catalogue_name(algorithm))
    return given if isinstance(given, ClaimFile) else load(given)


def _get_catalogue_name(algorithm: str) -> str:
    return "all-p" if algorithm == "all-p" else "diochnos-2021"


@cache
def load_builtin_definitions(name: str) -> ClaimFile:
    """A catalogue's definitions and models alone, as reading its claims is slow."""
    return load_declarations(name)


def _read_rational(given: NumberInput, name: str) -> Fraction:
    return require_digit_limit(read_number(given, name), name)


def _read_optional_rational(given: NumberInput | None, name: str) -> Fraction | None:
    return None if given is None else _read_rational(given, name)
