"""From a user's description of a distribution, a target and a start to a problem."""

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from checks.diochnos.evolution.parameters import bounds, load_builtin_definitions, read_start
from checks.diochnos.evolution.reals import make_function_of_p, read_algebraic
from evolve.conjunctions.algebraic import Algebraic, Real, estimate_bit_length, get_sign
from evolve.conjunctions.problem import Block, Problem
from evolve.conjunctions.problem import State as Counts
from proofs.checker.errors import InputError
from proofs.numeric.inputs import NumberInput, read_integer, read_number

MAX_BLOCKS = 2_000
MAX_WEIGHT_BITS = 100_000


class Segment(NamedTuple):
    """Consecutive variables with one p."""

    p: Real
    size: int
    p_input: NumberInput


def create_problem(
    n: int,
    p: NumberInput | Iterable[NumberInput],
    eps: NumberInput,
    target_size: int,
    start: tuple[int, int],
    tolerance: NumberInput | None,
) -> tuple[Problem, list[str], bool]:
    """The paper's frontier and tolerance where it gives them, and else those for every p.

    With the problem come notes on these choices, and whether it rests on the theorem for every p.
    """
    segments, eps = read_distribution(n, p), read_number(eps, "eps")
    good, bad = read_start(start)
    blocks, counts = partition_into_blocks(
        segments, read_integer(target_size, "the target size"), (good, bad)
    )
    probabilities = sorted({block.p for block in blocks})
    input_by_probability = {segment.p: segment.p_input for segment in segments}
    paper = bounds(n, input_by_probability[probabilities[-1]], eps, tolerance=tolerance)
    if good + bad > paper.q:
        raise InputError(f"the start has more variables than the frontier q = {paper.q}.")
    notes = ["The frontier q is set for the largest p."] * (len(probabilities) > 1)
    uses_all_p = tolerance is None and not (len(probabilities) == 1 and paper.covered)
    if uses_all_p:
        tol_all = make_function_of_p(
            load_builtin_definitions("all-p"), "tol_all(p, eps, q)", eps=eps, q=Fraction(paper.q)
        )
        t = min(map(tol_all, probabilities))
        notes.append("The tolerance is from the theorem for every p.")
    else:
        t, source = paper.t, "that of Algorithm 2" if tolerance is None else "yours"
        notes.append(f"The tolerance is {source}.")
    return Problem.from_blocks(blocks, eps, paper.q, t, counts), notes, uses_all_p


def read_distribution(n: int, p: NumberInput | Iterable[NumberInput]) -> list[Segment]:
    """One p for all variables, or one for each, where "0.9:3" is short for three of 0.9.

    >>> [stretch[:2] for stretch in read_distribution(3, "1/2:2, 0.9")]
    [(Fraction(1, 2), 2), (Fraction(9, 10), 1)]
    """
    entries = (
        _split_top_level(p) if isinstance(p, str) else list(p) if isinstance(p, Iterable) else [p]
    )
    is_single = len(entries) == 1
    segments = []
    for entry in entries:
        value, colon, count = entry.partition(":") if isinstance(entry, str) else (entry, "", "")
        size = (
            read_integer(count, "the count after `:`", minimum=1)
            if colon
            else n
            if is_single
            else 1
        )
        segments.append(Segment(read_algebraic(value, "p")[1], size, value))
    if len({segment.p.root for segment in segments if isinstance(segment.p, Algebraic)}) > 1:
        raise InputError("p may have only one irrational value. Round the others.")
    if not all(get_sign(segment.p * (1 - segment.p)) > 0 for segment in segments):
        raise InputError("p is a probability: give numbers strictly between 0 and 1.")
    if (total := sum(segment.size for segment in segments)) != n:
        raise InputError(
            f"p lists {total:,} variables, but n is {n:,}. Give one p, or one for each variable."
        )
    return segments


def _split_top_level(text: str) -> list[NumberInput]:
    """Cut at the commas that are outside brackets."""
    parts, depth = [""], 0
    for character in text:
        depth += (character == "(") - (character == ")")
        if character == "," and not depth:
            parts.append("")
        else:
            parts[-1] += character
    return list(parts)


def partition_into_blocks(
    segments: Sequence[Segment], target_size: int, start: tuple[int, int]
) -> tuple[tuple[Block, ...], Counts]:
    """The blocks, and the start's counts.

    The target is the first variables. The start (m, r) takes the first m of them, and the first r
    of the rest.
    """
    n = sum(segment.size for segment in segments)
    if target_size > n:
        raise InputError(f"the target has {target_size:,} variables, more than n = {n:,}.")
    if start[0] > target_size or start[1] > n - target_size:
        raise InputError(
            f"the start has room for {target_size:,} good and {n - target_size:,} bad variables."
        )
    sizes: Counter[tuple[Real, bool]] = Counter()
    start_counts: Counter[tuple[Real, bool]] = Counter()
    remaining, good_left = {True: start[0], False: start[1]}, target_size
    for p, size, _ in segments:
        inside = min(size, good_left)
        good_left -= inside
        for good, part in ((True, inside), (False, size - inside)):
            sizes[p, good] += part
            start_counts[p, good] += min(part, remaining[good])
            remaining[good] -= min(part, remaining[good])
    blocks = tuple(Block(p, size, good) for (p, good), size in sizes.items() if size)
    if len(blocks) > MAX_BLOCKS:
        raise InputError(f"p has more different values than the limit of {MAX_BLOCKS:,}.")
    if sum(b.size * estimate_bit_length(b.p) for b in blocks if b.good) > MAX_WEIGHT_BITS:
        raise InputError(
            f"the probability that the target holds is past the limit of {MAX_WEIGHT_BITS:,} bits. "
            "Take a shorter target, or use `evocert exact`."
        )
    return blocks, tuple(start_counts[b.p, b.good] for b in blocks)
