"""The public functions on a chain. At any flint precision, each has `digits` digits or raises."""

from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from typing import Any

from flint import arb, fmpq

from evolve.markov.chain import BUILD_PRECISION, Chain, SizeLimitError
from evolve.markov.distribution import TransientDistribution
from evolve.markov.elimination import WorkLimitError
from evolve.markov.enclosure import DIGITS, Enclosure, refine_enclosure
from evolve.markov.solve import Arithmetic, LinearSolver, StateValues
from proofs.checker.errors import InputError
from proofs.numeric.inputs import NumberInput, read_integer
from proofs.numeric.precision import working_precision
lazy from evolve.markov.compiled.banded import solve_banded_times

# Up to this size a rational chain has rational results, however long they are.
ALWAYS_RATIONAL_STATES = 2_000
MAX_RATIONAL_WORK = 10**8
MAX_STEPS = 10**100
_DEFAULT_RATIONAL_WORK = 10**7
_MIN_COMPILED_STATES = 1_000


def hitting_times[S: Hashable](
    chain: Chain[S], *, exact: bool | None = None, digits: int = DIGITS
) -> Mapping[S, Any]:
    """Return the mean number of steps to the goal from each state; `math.inf` if it may be missed.

    The values are Fractions if `exact`, and otherwise Arb balls. By default they are Fractions for
    a rational chain, unless it has more than 2,000 states and they would be long.
    """
    digits = _check_arguments(chain, digits)
    if exact is False and len(chain.states) >= _MIN_COMPILED_STATES:
        times = solve_banded_times(chain, digits)
        if times is not None:
            return times
    return _solve_chain(chain, LinearSolver.solve_hitting_times, exact, digits)


def reach_probabilities[S: Hashable](
    chain: Chain[S], *, exact: bool | None = None, digits: int = DIGITS
) -> Mapping[S, Any]:
    """Return the probability of ever reaching the goal from each state, as `hitting_times` does."""
    return _solve_chain(chain, LinearSolver.solve_reach_probabilities, exact, digits)


def within_probability[S: Hashable](
    chain: Chain[S], start: S, steps: NumberInput, *, digits: int = DIGITS
) -> Enclosure:
    """Enclose the probability of reaching the goal from `start` within `steps` steps."""
    digits, step_count = _check_arguments(chain, digits), read_integer(steps, "steps")
    try:
        index = chain.index[start]
    except KeyError, TypeError:
        raise InputError(f"the start {start!r} is not a state of the chain.") from None
    if step_count > MAX_STEPS:
        raise SizeLimitError(f"`steps` is past the limit of {MAX_STEPS:.0e}.")
    if not chain.remainders:
        chain = chain.restrict([index, *chain.find_reachable([index], None) - {index}])  # type: ignore[assignment]
        index = 0
    probability = refine_enclosure(
        lambda: TransientDistribution(chain, {index: fmpq(1)}).enclose(step_count),
        digits,
        step_count.bit_length() + 20,
        max_precision=16_384 if chain.is_exact else 2 * BUILD_PRECISION,
    )
    if not probability.is_narrow(digits):
        raise _make_accuracy_error(chain, start, probability.to_ball(), digits)
    return probability


def _check_arguments(chain: object, digits: object) -> int:
    if not isinstance(chain, Chain):
        raise InputError(f"`chain` must come from Chain.build, and is a {type(chain).__name__}.")
    digit_count = read_integer(digits, "digits", minimum=1)
    if digit_count > DIGITS:
        raise InputError(f"`digits` must be from 1 to {DIGITS}.")
    return digit_count


def _solve_chain[S: Hashable](
    chain: Chain[S],
    solve: Callable[[LinearSolver[S]], StateValues[S]],
    exact: bool | None,
    digits: int,
) -> Mapping[S, Any]:
    digits = _check_arguments(chain, digits)
    size = len(chain.states)
    if exact and not chain.is_exact:
        raise InputError("exact=True needs rational probabilities, and the chain has Arb balls.")
    if exact or (exact is None and chain.is_exact):
        if size <= ALWAYS_RATIONAL_STATES:
            return dict(solve(LinearSolver(chain, "rational")))
        max_work = _DEFAULT_RATIONAL_WORK * max(1, size / 10**5)
        with suppress(WorkLimitError):
            return dict(
                solve(LinearSolver(chain, "rational", MAX_RATIONAL_WORK if exact else max_work))
            )
        if exact:
            raise SizeLimitError(
                f"the rational solution is past the limit of {MAX_RATIONAL_WORK:.0e} operations. "
                "Pass exact=False for 15 digits."
            )
    with working_precision(BUILD_PRECISION):
        arithmetic: Arithmetic = "compiled" if size >= _MIN_COMPILED_STATES else "auto"
        values = solve(LinearSolver(chain, arithmetic, digits=digits))
        factor = values.error_factor
        if size >= _MIN_COMPILED_STATES and factor is not None and _is_narrow(factor, digits):
            return values
        balls = dict(values)
        for state, value in balls.items():
            if isinstance(value, arb) and not _is_narrow(value, digits):
                raise _make_accuracy_error(chain, state, value, digits)
    return balls


def _is_narrow(ball: arb, digits: int) -> bool:
    return bool(ball.is_finite() and 2 * 10**digits * ball.rad() <= ball.abs_lower())


def _make_accuracy_error[S: Hashable](
    chain: Chain[S], state: S, value: arb, digits: int
) -> InputError:
    known = f"only known as {value.str(digits)}" if value.is_finite() else "undetermined"
    if chain.is_exact:
        cause = "It is too small for the limit of 16,384 bits."
    elif chain.remainders:
        source = chain.states[next(iter(chain.remainders))]
        cause = (
            f"A probability from {source!r} is an Arb ball that contains 0, so that transition "
            "may not exist. Give it as a Fraction, or leave it out."
        )
    else:
        cause = (
            "The Arb probabilities are too wide. Give Fractions, create the balls inside "
            "`transitions` or at a higher flint.ctx.prec, or pass a smaller `digits`."
        )
    return InputError(f"the result for {state!r} is {known}, not to {digits} digits. {cause}")
