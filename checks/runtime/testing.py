"""For pytest: hypothesis strategies for a model, and a test of one generation of a program."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

import numpy as np
lazy from hypothesis import reject
lazy from hypothesis import strategies as st

from checks.runtime.hypothesis_tests import compute_binomial_tails
from checks.runtime.settings import Source, format_source, load_model
from evolve.algorithms.analysis import Analysis
from evolve.algorithms.instance import Instance, State, make_instance, read_settings
from evolve.algorithms.landscape import Landscape
from evolve.algorithms.reference import compute_state, draw_string
from evolve.seeds import create_generator
from evolve.statistics import Interval
from proofs.checker.errors import InputError
from proofs.checker.parser import parse
from proofs.checker.syntax import Expr, get_free_names, substitute
from proofs.numeric.evaluate import evaluate_condition
from proofs.numeric.inputs import NumberInput, normalize_number, read_integer, read_number

MAX_INTEGER = 10_000
MAX_SAMPLES = 10**8
_REALS = tuple(
    map(
        Fraction,
        [
            "1/2",
            "1/4",
            "1/3",
            "1/10",
            "2/3",
            "3/4",
            "9/10",
            "1/32",
            "1/100",
            "1",
            "3/2",
            "2",
            "5/2",
            "3",
            "10",
            "0",
            "-1/2",
            "-1",
        ],
    )
)
# The exact probabilities are rounded to doubles.
_RELATIVE_ERROR = 1e-12


def model_parameters(
    file: Source,
    *,
    model: str | None = None,
    set: Mapping[str, object] = frozendict(),
    max_integer: int = 12,
) -> st.SearchStrategy[dict[str, Any]]:
    """A strategy for admissible parameters: integers up to `max_integer`, and small Fractions.

    Those in `set` keep their value.
    """
    declared = load_model(file, model)
    integers = range(read_integer(max_integer, "max_integer") + 1)
    if len(integers) > MAX_INTEGER + 1:
        raise InputError(f"max_integer is past the limit of {MAX_INTEGER:,}.")
    if unknown := sorted(set.keys() - {*declared.parameters}):
        raise InputError(f"`{unknown[0]}` is not one of: {', '.join(declared.parameters)}.")
    free = [name for name in declared.parameters if name not in set]
    fixed: dict[str, Expr] = {}
    for name, value in set.items():
        number = normalize_number(value)
        fixed[name] = parse(number, declared.parameters) if isinstance(number, str) else number

    @cache
    def is_admissible(values: tuple[Any, ...]) -> bool:
        """Whether the assumptions hold that name only the first parameters of `free`."""
        point = dict(zip(free, map(Fraction, values), strict=False))
        conditions = (substitute(substitute(x, fixed), point) for x in declared.assume)
        with suppress(ValueError, ArithmeticError):
            return all(evaluate_condition(x) for x in conditions if not get_free_names(x))
        return False

    @st.composite
    def draw_parameters(draw: st.DrawFn) -> dict[str, Any]:
        values: tuple[Any, ...] = ()
        for name in free:
            candidates = integers if name in declared.ints else _REALS
            admissible = [value for value in candidates if is_admissible((*values, value))]
            values = (*values, draw(st.sampled_from(admissible)) if admissible else reject())
        parameters = dict(zip(free, values, strict=True)) | dict(set)
        make_instance(declared, parameters, format_source(file))
        return parameters

    return draw_parameters()


def model_states(
    file: Source, *, model: str | None = None, set: Mapping[str, object]
) -> st.SearchStrategy[dict[str, int]]:
    """A strategy for the feasible states at these parameters, such as {"x": 3}."""
    instance = make_instance(load_model(file, model), set, format_source(file))
    names = instance.model.state_variables
    return st.sampled_from(Landscape(instance).states).map(
        lambda state: dict(zip(names, state, strict=True))
    )


def assert_transitions(
    run_generation: Callable[[list[int]], Iterable[int]],
    file: Source,
    *,
    model: str | None = None,
    set: Mapping[str, object],
    samples: int = 2_000,
    false_alarm_rate: NumberInput = Fraction(1, 10**6),
    seed: int = 0,
) -> None:
    """Raise AssertionError unless `run_generation` has the model's transition probabilities.

    `set` gives the parameters and every state variable. `run_generation` is called `samples` times,
    each time on a new list of 0s and 1s with that state, and returns the next parent.

    >>> setting = {"n": 1, "x": 0}
    >>> assert_transitions(lambda bits: [1], "standard-models", model="onemax", set=setting)
    """
    __tracebackhide__ = True
    instance, start = read_settings(load_model(file, model), set, format_source(file))
    samples = read_integer(samples, "samples", 1)
    level = read_number(false_alarm_rate, "false_alarm_rate")
    if not 0 < level < 1 or samples > MAX_SAMPLES:
        raise InputError(f"false_alarm_rate must lie in (0, 1), and samples up to {MAX_SAMPLES:,}.")
    if missing := [name for name in instance.model.state_variables if name not in start]:
        raise InputError(f"set must give the parent's state: add {', '.join(missing)}.")
    parent = tuple(start[name] for name in instance.model.state_variables)
    if not instance.is_feasible(parent):
        raise InputError(f"the parent is not feasible at {instance.format_point(parent)}.")
    if instance.has_adversary:
        raise InputError(
            instance.format_error(
                "error",
                "an adversary has no fixed transition probabilities. Extend the model with "
                'error = "0", or with `samples`.',
            )
        )
    probabilities = _compute_transitions(instance, parent)
    rng = create_generator(read_integer(seed, "seed"))
    counts = Counter(
        _read_result(
            instance, run_generation(draw_string(instance, parent, rng).astype(int).tolist())
        )
        for _ in range(samples)
    )
    failures = []
    for state in sorted(probabilities.keys() | counts.keys()):
        probability, count = probabilities.get(state, 0.0), counts[state]
        enclosure = Interval(
            probability * (1 - _RELATIVE_ERROR), probability * (1 + _RELATIVE_ERROR)
        )
        if (
            2 * len(probabilities) * min(compute_binomial_tails(count, count, samples, enclosure))
            <= level
        ):
            pairs = zip(instance.model.state_variables, state, strict=True)
            failures.append(
                f"  to {', '.join(f'{name} = {value}' for name, value in pairs)}: {count:,} times, "
                f"where the model expects {samples * probability:.4g}"
            )
    if failures:
        raise AssertionError(
            f"{samples:,} generations from {instance.format_point(parent)} differ from model "
            f'"{instance.model.name}" at a false-alarm rate of {float(level):g}:\n'
            + "\n".join(failures)
        )


_get_analysis = lru_cache(maxsize=16)(Analysis)


def _compute_transitions(instance: Instance, parent: State) -> dict[State, float]:
    """Where the chain is on whole strings, the average over those with this state."""
    analysis = _get_analysis(instance)
    landscape = analysis.landscape
    sources = [
        x for x, counts in zip(landscape.states, landscape.counts, strict=True) if counts == parent
    ]
    probabilities: dict[State, float] = defaultdict(float)
    for source in sources:
        for target, probability in analysis.get_transitions(source).items():
            probabilities[landscape.counts[landscape.index[target]]] += probability / len(sources)
    return probabilities


def _read_result(instance: Instance, result: Iterable[int]) -> State:
    values = list(result) if isinstance(result, Iterable) else []
    if len(values) != instance.length or values.count(0) + values.count(1) != len(values):
        raise InputError(
            f"run_generation must return the next parent as {instance.length} bits, "
            f"got {result!r:.80}."
        )
    return compute_state(instance, np.array(values, dtype=np.bool_))
