"""Coq proofs that the process of the exported theorems has the exact chain's transitions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product, takewhile
from pathlib import Path
from typing import NamedTuple

from checks.catalogue import load_declarations
from checks.catalogue.presentations import load_presentations
from evolve.algorithms.analysis import Analysis
from evolve.algorithms.instance import Instance, make_instance
from proofs.checker.claims import Claim
from proofs.checker.models import TRUE
from proofs.checker.syntax import Expr
from proofs.export.coq import Export
from proofs.export.coq.prelude import Theory
from proofs.export.coq.runtime.prelude import PROOF_IMPORTS, format_module, list_runtime_theories
from proofs.export.coq.runtime.statement import RuntimeStatement
from proofs.export.coq.syntax import format_boolean, format_list, format_rational

type Bits = tuple[int, ...]

# The chain gives doubles. Fractions with denominators up to this are more than 1e-14 apart.
_MAX_DENOMINATOR = 10**7


class Case(NamedTuple):
    catalogue: str
    model: str
    values: Mapping[str, object]
    strings: Sequence[Bits] = ()  # the further parameters of the model's presentation


class Row(NamedTuple):
    start: Bits
    targets: Sequence[Bits]
    probability: Fraction


CASES = (
    *(
        Case("standard-models", name, {"n": n})
        for name in ("onemax", "onemax-rls", "leadingones")
        for n in (2, 3, 4)
    ),
    Case("standard-models", "onemax", {"n": 1}),
    Case("standard-models", "onemax-any-rate", {"n": 4, "rate": "2/5"}),
    Case("standard-models", "onemax-offspring", {"n": 3, "lam": 3}),
    Case("standard-models", "jump", {"n": 4, "k": 2}),
    Case("standard-models", "twomax-offspring", {"n": 4, "lam": 2}),
    *(
        Case(
            "diochnos-2021",
            "conjunctions-sampled",
            {"n": n, "s": 2, "q": 2, "p": "1/2", "t": tolerance, "R": 2},
            [(1, 1, 0, 0)[:n]],
        )
        for n, tolerance in ((3, "1/4"), (4, "1"))
    ),
)


def _count_ones(instance: Instance, string: Bits) -> tuple[int, ...]:
    """Return the state variables of `string`."""
    if instance.model.is_prefix:
        return (sum(takewhile(bool, string)),)
    counts, offset = [], 0
    for size in instance.sizes:
        counts.append(sum(string[offset : offset + size]))
        offset += size
    return tuple(counts)


def list_rows(instance: Instance) -> list[Row]:
    """Return the probability of each state of the exact chain, from each feasible string."""
    is_prefix = instance.model.is_prefix
    analysis, classes = Analysis(instance, on_strings=is_prefix), defaultdict(list)
    for string in product((0, 1), repeat=instance.length):
        if instance.is_feasible(counts := _count_ones(instance, string)):
            classes[string if is_prefix else counts].append(string)
    rows: list[Row] = []
    for state, starts in classes.items():
        transitions = analysis.get_transitions(state)
        for other, targets in classes.items():
            value = Fraction(transitions.get(other, 0))
            probability = value.limit_denominator(_MAX_DENOMINATOR)
            if abs(probability - value) > Fraction(1, 10**15):
                raise ValueError(f"the transition probability {float(value)} is no small fraction")
            rows += (Row(start, targets, probability) for start in starts)
    return rows


def _format_bits(string: Bits) -> str:
    return format_list(format_boolean(bool(bit)) for bit in string)


def _format_instance(instance: Instance, starts: Sequence[Bits]) -> str:
    def format_value(term: Expr, string: Bits = ()) -> str:
        value = instance.evaluate(term, string and _count_ones(instance, string))
        return f"(Qmake {format_rational(Fraction(str(value)))})"

    model = instance.model
    fields = [
        str(instance.length),
        format_list(f"({_format_bits(x)}, {format_value(model.fitness, x)})" for x in starts),
        "None" if model.mutation == "one-bit" else f"(Some {format_value(model.rate)})",
        str(instance.offspring),
        "None" if instance.samples is None else f"(Some {instance.samples}%nat)",
        *map(format_value, (model.tolerance, model.neutral)),
    ]
    return f"(Transitions.Instance {' '.join(fields)})"


def export_transitions(case: Case, rows: Sequence[Row] | None = None) -> Export:
    """Return the Coq theorem that the case's `algorithm` has `rows`, by default the chain's."""
    model = load_declarations(case.catalogue).models[case.model]
    instance = make_instance(model, case.values)
    rows = rows or list_rows(instance)
    claim = Claim(
        case.model, model.ints + model.state_variables, model.reals, (), TRUE, model=model
    )
    presentation = next((x for x in load_presentations() if x.applies_to(claim)), None)
    statement = RuntimeStatement(claim, model, presentation)
    values = [f"({case.values[name]})" for name in model.parameters]
    algorithm = " ".join(["algorithm", *values, *map(_format_bits, case.strings)])
    estimator = f"(sampled_estimate {instance.samples})" if instance.samples else "exact_estimate"
    table = format_list(
        f"({_format_bits(start)}, {format_list(map(_format_bits, targets))},"
        f" Qmake {format_rational(probability)})"
        for start, targets, probability in rows
    )
    data = _format_instance(instance, list(dict.fromkeys(row.start for row in rows)))
    body = (
        "Import List ListNotations QArith_base Reading.\nOpen Scope R_scope.\n"
        f"{statement.format_preamble()}\n"
        "Theorem transitions : Forall (fun '(start, targets, q) =>\n"
        f"  probability (generation ({algorithm}) {estimator} ([], start))\n"
        f"    (fun next => In (snd next) targets) = Q2R q) {table}.\n"
        f"Proof. Transitions.prove_transitions {data} algorithm. Qed.\n"
    )
    theories = (*list_runtime_theories(presentation), _get_transition_theory())
    name = " ".join([case.model, *(f"{key}={value}" for key, value in case.values.items())])
    return Export(name, body=body, results=("transitions",), theories=theories)


def _get_transition_theory() -> Theory:
    imports = f"Import QArith Qreals.\n{PROOF_IMPORTS} Process Runtime.\nOpen Scope R_scope"
    text = format_module("Transitions", imports, Path(__file__).with_name("Transitions.v"))
    return Theory("TransitionTheory", text)


def export_all_transitions() -> Iterator[Export]:
    return map(export_transitions, CASES)
