"""`bounds` for a model: derives a bound on E(T), certifies it, and compares it with the mean."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

from checks.runtime.decide import decide_theorem
from checks.runtime.ranges import expand_settings
from checks.runtime.settings import Source, format_source, load_model
from checks.runtime.violations import count_states, iter_comparisons
from checks.support.serialization import Json, format_enclosure
from checks.support.terminal import format_decimal, format_interval, format_table, join_paragraphs
from evolve.algorithms.instance import read_settings
from evolve.markov import Enclosure, SizeLimitError
from proofs.checker.claims import Claim, read_claim
from proofs.checker.errors import CertificateError, InputError
from proofs.checker.models import Model
from proofs.checker.syntax import Expr
from proofs.language.printer import format_expr
from proofs.numeric.evaluate import enclose_value
from proofs.theorems.derivation import iter_proposals
from proofs.theorems.parameters import ParameterSampler

_DEFAULT_SIZES = (10, 30, 100)  # of the first integer parameter
_DEFAULT_INTEGER, _DEFAULT_POSITION = Fraction(3), Fraction(1, 20)  # of the other parameters
_MAX_DEFAULT_STATES = 1000
_MAX_PROPOSALS = 3


class BoundRow(NamedTuple):
    setting: Mapping[str, Expr]  # with the slowest initial state
    mean: Enclosure
    bound: Enclosure


@dataclass(frozen=True, repr=False)
class ModelBounds:
    """Each bound is the `show` of a claim whose certificate the checker has replayed."""

    model: str
    bound: str | None = None
    bound_from_start: str | None = None
    rows: tuple[BoundRow, ...] = ()
    reason: str = ""  # why there is no bound

    @property
    def ok(self) -> bool:
        return self.bound is not None

    def to_json(self) -> Json:
        rows = [
            {
                "setting": {name: format_expr(value) for name, value in row.setting.items()},
                "expected_generations": format_enclosure(row.mean.lower, row.mean.upper),
                "bound": format_enclosure(row.bound.lower, row.bound.upper),
            }
            for row in self.rows
        ]
        return {**vars(self), "rows": rows, "ok": self.ok}

    def __repr__(self) -> str:
        if not self.ok:
            return f"{self.model}: no bound was certified, because {self.reason}."
        bounds = [("from every start", self.bound), ("by initial state", self.bound_from_start)]
        table = [(*self.rows[0].setting, "exact mean", "bound", "ratio")] if self.rows else []
        for setting, mean, bound in self.rows:
            ratio = format_decimal(bound.upper / mean.lower, 4) if mean.lower else ""
            figures = (format_interval(x.lower, x.upper, 7) for x in (mean, bound))
            table.append((*map(format_expr, setting.values()), *figures, ratio))
        return join_paragraphs(
            f"{self.model}: proved for all parameter values",
            format_table(row for row in bounds if row[1]),
            format_table(table) if table else "",
        )


def derive_bounds(
    file: Source, *, model: str | None = None, set: Mapping[str, object] = frozendict()
) -> ModelBounds:
    """Find and certify an upper bound on E(T). `set` gives the sizes at which it is compared.

    >>> derive_bounds("standard-models", model="onemax-rls").bound
    'E(T) <= n*harmonic(n)'
    """
    declared = load_model(file, model)
    settings = [_read_parameters(declared, x, file) for x in expand_settings(set)[1] if x]
    reason = "no potential was found. State a bound in a claim, with hints in `phase`"
    try:
        proposals = list(islice(iter_proposals(_make_claim(declared)), _MAX_PROPOSALS))
    except CertificateError as error:
        return ModelBounds(declared.name, reason=str(error))
    for proposal in proposals:
        claim, by_start = (_make_claim(declared, format_expr(x)) for x in reversed(proposal))
        decision = decide_theorem(claim)
        if decision.verdict == "proved":
            has_both = by_start.show != claim.show and decide_theorem(by_start).verdict == "proved"
            rows = (
                _iter_rows(claim, declared, settings)
                if settings
                else _iter_default_rows(claim, declared)
            )
            return ModelBounds(
                declared.name,
                claim.show_text,
                by_start.show_text if has_both else None,
                tuple(rows),
            )
        reason = (
            decision.attempts.reason
            if decision.attempts
            else f"{claim.show_text} is {decision.verdict}"
        )
    return ModelBounds(declared.name, reason=reason)


def _make_claim(model: Model, limit: str = "0") -> Claim:
    table = {"id": model.name, "model": model.name, "show": f"E(T) <= {limit}"}
    return read_claim(table, {}, {model.name: model})


def _read_parameters(
    model: Model, values: Mapping[str, object], file: Source
) -> Mapping[str, Expr]:
    instance, start = read_settings(model, values, format_source(file))
    if start:
        raise InputError(f"`{next(iter(start))}` is a state variable. Set only the parameters.")
    return instance.parameters


def _iter_rows(
    claim: Claim, model: Model, settings: list[Mapping[str, Expr]]
) -> Iterator[BoundRow]:
    for parameters in settings:
        for comparison in iter_comparisons(claim, model, parameters):
            limit = Enclosure(*enclose_value(comparison.bound.limit, comparison.point))
            yield BoundRow(comparison.point, comparison.enclosure, limit)


def _iter_default_rows(claim: Claim, model: Model) -> Iterator[BoundRow]:
    sampler, seen = ParameterSampler(claim), []
    others = dict.fromkeys(model.ints, _DEFAULT_INTEGER) | dict.fromkeys(
        model.reals, _DEFAULT_POSITION
    )
    for size in _DEFAULT_SIZES:
        point = sampler.locate_point(others | dict.fromkeys(model.ints[:1], Fraction(size)))
        if (
            point
            and point.values not in seen
            and count_states(model, point.values, _MAX_DEFAULT_STATES) <= _MAX_DEFAULT_STATES
        ):
            seen.append(point.values)
            with suppress(SizeLimitError):
                yield from _iter_rows(claim, model, [point.values])
