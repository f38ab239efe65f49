"""Finite densities with exact weights. A density is a dict that lists its support."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from math import inf, lcm, log2
from reprlib import repr as short

from proofs.checker.errors import InputError
from proofs.numeric.inputs import read_number

type Density[A] = dict[A, Fraction]
type Weight = Fraction | int | float | str

_TYPED_DIGITS = 12


def read_probability(weight: Weight, name: str = "a probability") -> Fraction:
    """Read a probability exactly. A float must be a typed number, such as 0.1 or 1/3."""
    number = weight if isinstance(weight, Fraction) else read_number(weight, name)
    if not 0 <= number.numerator <= number.denominator:
        raise InputError(f"{name} must be a number from 0 to 1, not {weight}.")
    is_decimal = isinstance(weight, float) and number == Fraction(str(weight))
    if is_decimal and float(f"{weight:.{_TYPED_DIGITS}g}") != weight:
        raise InputError(
            f"{name} is the rounded float {weight}, and rounding can change an exact answer. "
            'Compute with fractions.Fraction, or write a string such as "1/3".'
        )
    return number


def read_density[A](weights: Mapping[A, Weight], name: str = "the density") -> Density[A]:
    """Check what a user gave as a density, and drop the outcomes of weight 0."""
    if not isinstance(weights, Mapping):
        raise InputError(f"{name} must be a dict of probabilities, not {short(weights)}.")
    entry = f"a probability in {name}"
    exact = {x: p for x, weight in weights.items() if (p := read_probability(weight, entry))}
    if (mass := sum_fractions(exact.values())) != 1:
        raise InputError(f"{name} sums to {mass}, not 1. List every outcome, no change included.")
    return exact


def sum_fractions(weights: Iterable[Fraction]) -> Fraction:
    """The same as `sum`, with one reduction to lowest terms in place of one per term."""
    ratios = [weight.as_integer_ratio() for weight in weights]
    common = lcm(*{denominator for _, denominator in ratios})
    return Fraction(sum(a * (common // b) for a, b in ratios), common)


def merge_outcomes[A](pairs: Iterable[tuple[A, Fraction]]) -> Density[A]:
    """Add up the weights of equal outcomes."""
    groups: defaultdict[A, list[Fraction]] = defaultdict(list)
    for outcome, weight in pairs:
        if weight:
            groups[outcome].append(weight)
    return {x: group[0] if len(group) == 1 else sum_fractions(group) for x, group in groups.items()}


def make_uniform[A](outcomes: Sequence[A]) -> Density[A]:
    weight = Fraction(1, len(outcomes))
    return merge_outcomes((outcome, weight) for outcome in outcomes)


def push_forward[A, B](base: Mapping[A, Fraction], image: Callable[[A], B]) -> Density[B]:
    """The density of `image(x)`: M o h^-1 of Definition 3."""
    return merge_outcomes((image(x), weight) for x, weight in base.items())


def apply_kernel[A, B](
    weights: Mapping[A, Fraction], kernel: Callable[[A], Density[B]]
) -> Density[B]:
    """Draw x, then draw from `kernel(x)`. With uniform weights on a population, equation (5)."""
    return merge_outcomes((y, p * q) for x, p in weights.items() for y, q in kernel(x).items())


def compute_total_variation[A](first: Density[A], second: Density[A]) -> Fraction:
    return (
        sum_fractions(abs(first.get(x, Fraction(0)) - second.get(x, 0)) for x in first | second) / 2
    )


def compute_kl_divergence[A](
    first: Mapping[A, Fraction | float], second: Mapping[A, Fraction | float]
) -> float:
    """KL(first || second), in bits."""
    support = {x: weight for x, weight in first.items() if weight}
    if not all(second.get(x) for x in support):
        return inf
    return sum(weight * log2(weight / second[x]) for x, weight in support.items())
