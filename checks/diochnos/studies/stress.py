"""From a broken lemma to a broken run: search eps and the target for the worst outcome."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import ROUND_CEILING
from fractions import Fraction
from typing import get_args

from checks.catalogue import get_theorem
from checks.diochnos.evolution import bounds
from checks.diochnos.evolution.enclosures import enclose_real
from checks.diochnos.evolution.parameters import load_builtin_definitions
from checks.diochnos.evolution.reals import format_probability, read_algebraic
from checks.diochnos.studies.inversion import Inversion, find_first_inversion, find_min_missing
from checks.diochnos.studies.trial import Setting, Trial, Verdict, evaluate_setting
from checks.support.parallel import parallel_map
from checks.support.serialization import Json, round_significant, to_jsonable
from evolve.conjunctions.algebraic import Real, estimate_bit_length
from evolve.conjunctions.problem import require_setting
from proofs.checker.errors import InputError
from proofs.numeric.inputs import NumberInput, read_integer, read_number

DEFAULT_VARIABLES = 10_000
DEFAULT_DEPTH = 10
MAX_DEPTH = 40
MAX_BITS = 200
MAX_TARGET_SIZE = 10_000
# A search passes over larger chains. A setting that is named in full has the chain's own limit.
MAX_SEARCHED_STATES = 250
_MAX_BOUNDARY_TARGETS = 8


@dataclass(frozen=True)
class Stress:
    """`inversion` is None where the lemmas hold. `skipped` counts chains too large to search.

    A broken run is a finding, and not `ok` only where a theorem covers it.
    """

    n: int
    p_text: str
    delta: Fraction
    inversion: Inversion | None
    trials: tuple[Trial, ...]
    skipped: int

    @property
    def broken(self) -> tuple[Trial, ...]:
        return tuple(trial for trial in self.trials if trial.verdict != "converges")

    @property
    def worst(self) -> tuple[Trial, ...]:
        """The worst trial of each verdict, the worst verdict first."""
        groups = (
            [t for t in self.trials if t.verdict == v]
            for v in reversed(get_args(Verdict.__value__))
        )
        return tuple(max(group, key=_get_severity) for group in groups if group)

    @property
    def conclusion(self) -> str:
        lemma = f"The lemma {'fails' if self.inversion else 'holds'}"
        tried = "the one setting tried" if len(self.trials) == 1 else ""
        if not self.trials:
            return f"{lemma}. No chain was small enough to search: name --eps and --target-size."
        if self.broken:
            tried = tried or f"{len(self.broken)} of the {len(self.trials)} settings tried"
            return f"{lemma}, {'and' if self.inversion else 'but'} the run breaks in {tried}."
        tried = tried or f"all {len(self.trials)} settings tried"
        return f"{lemma}, and the algorithm {'still ' * bool(self.inversion)}converges in {tried}."

    @property
    def ok(self) -> bool:
        return not any(trial.covered for trial in self.broken)

    def to_json(self) -> Json:
        found = {"conclusion": self.conclusion, "broken": len(self.broken), "worst": self.worst}
        fields = {"n": self.n, "p": self.p_text, "delta": self.delta, "inversion": self.inversion}
        rest = {"trials": self.trials, "skipped": self.skipped, "reference": get_theorem("all-p")}
        return dict(to_jsonable({"ok": self.ok, **fields, **found, **rest}))


def _get_severity(trial: Trial) -> tuple[float, ...]:
    if trial.verdict == "unreachable":
        return (float((1 - trial.best.perf) * (1 / trial.eps)),)
    failure = 0 if trial.verdict == "converges" else 1 - float(trial.success_probability or 1)
    return failure, round(trial.slowdown, 3), float(trial.slowest_generations)


def stress(
    p: NumberInput,
    *,
    n: int = DEFAULT_VARIABLES,
    eps: NumberInput | None = None,
    target_size: int | None = None,
    depth: int = DEFAULT_DEPTH,
    delta: NumberInput = "1/20",
    algorithm: str = "2",
    alpha: NumberInput | None = None,
    tolerance: NumberInput | None = None,
    jobs: int | None = 1,
    scheduler: str | None = None,
) -> Stress:
    """Show how "longer is better" fails at this p, and whether the algorithm fails with it.

    Without `eps`, it tries about the least eps of each of `depth` frontiers. Without `target_size`,
    it tries short, medium and long targets. `tolerance` may be a formula in n, p, eps and q.

    >>> stress("2/5", depth=3).conclusion
    'The lemma fails, and the algorithm still converges in all 12 settings tried.'
    """
    p_expr, probability = read_algebraic(p, "p")
    n, delta = read_integer(n, "n", minimum=1), read_number(delta, "delta")
    size = None if target_size is None else read_integer(target_size, "the target size")
    depth = read_integer(depth, "depth", minimum=1)
    require_setting(n, probability, Fraction(1))
    _require_within_limits(probability, depth, size)
    min_missing, inversion = (
        find_min_missing(probability),
        find_first_inversion(load_builtin_definitions("diochnos-2021"), probability),
    )
    base = Fraction(1, 2) if str(algorithm) == "3" else probability
    settings, skipped = [], 0
    for trial_eps in (
        _list_min_accuracies(base, depth) if eps is None else [read_number(eps, "eps")]
    ):
        given = bounds(
            n, p, trial_eps, delta=delta, algorithm=algorithm, alpha=alpha, tolerance=tolerance
        )
        reference = bounds(n, p, trial_eps, delta=delta, algorithm="all-p")
        for target in _list_target_sizes(n, given.q, min_missing) if size is None else [size]:
            problems = given.create_problem(target), reference.create_problem(target)
            states = max(problem.count_states() for problem in problems)
            if states > MAX_SEARCHED_STATES and (eps is None or size is None):
                skipped += 1
            else:
                settings.append(Setting(*problems, given.generations, delta, given.covered))
    trials = parallel_map(
        evaluate_setting, settings, jobs=jobs, scheduler=scheduler, description="Solving"
    )
    return Stress(n, format_probability(p_expr), delta, inversion, tuple(trials), skipped)


def _require_within_limits(p: Real, depth: int, size: int | None) -> None:
    if estimate_bit_length(p) > MAX_BITS:
        raise InputError(f"the denominator of p is past the limit of 2^{MAX_BITS}. Round p.")
    if depth > MAX_DEPTH:
        raise InputError(f"the depth is past the limit of {MAX_DEPTH}. Name --eps to go deeper.")
    if size is not None and size > MAX_TARGET_SIZE:
        raise InputError(f"the target size is past the limit of {MAX_TARGET_SIZE:,}.")


def _list_min_accuracies(base: Real, depth: int) -> list[Fraction]:
    """Within one frontier only the goal moves with eps, and it is hardest at eps = 3 base^q.

    That is rounded up to three digits, so that a finding is easy to type again.
    """
    found: dict[Fraction, None] = {}
    eps = 3 * base
    while len(found) < depth:
        if (rounded := Fraction(round_significant(enclose_real(eps).upper, 3, ROUND_CEILING))) < 2:
            found[rounded] = None
        eps = eps * base
    return list(found)


def _list_target_sizes(n: int, q: int, min_missing: int) -> Iterator[int]:
    """Up to just past the frontier, and around the size from which every h is in H<1/2."""
    sizes = {
        *range(1, q + 3),
        *range(max(1, q + min_missing - _MAX_BOUNDARY_TARGETS), q + min_missing + 2),
    }
    return (size for size in sorted(sizes) if size <= n)
