"""The result of `prove`. Its JSON is also the `claims` of report.json."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from checks.support.serialization import Json, to_jsonable
from proofs.checker.certificate import UNIVERSAL
from proofs.checker.claims import VERDICTS, Claim, ClaimFile
from proofs.checker.models import Model
from proofs.checker.syntax import Expr, Node
from proofs.language.latex.steps import Paper, Step
from proofs.language.points import PointText
from proofs.language.printer import format_expr, get_comparison_chain
from proofs.language.statement import parse_statement
from proofs.language.surface import restore_surface_syntax
from proofs.portfolio.certificate_cache import get_certificate_path
from proofs.portfolio.decision import Decision
lazy from proofs.numeric.thresholds import read_evidence

_MODEL_LAYOUT = ("ints", "reals", "assume", "blocks", "is_prefix")


class LinkVerdict(NamedTuple):
    """One comparison of a claim that is a chain."""

    id: str
    show: str
    decision: Decision

    def to_json(self) -> Json:
        decision = self.decision
        witness = None if decision.verdict in UNIVERSAL else decision.point
        verdict = {"verdict": decision.verdict, "evidence": decision.evidence}
        return {"id": self.id, "show": self.show, **verdict, "witness": to_jsonable(witness)}


class CoqVerdict(NamedTuple):
    status: Literal["accepted", "rejected", "not exported"]
    reason: str = ""  # Coq's error, or why there is no export


@dataclass(frozen=True, repr=False)
class ClaimRecord:
    """One claim, and what is known of it."""

    claim: Claim
    decision: Decision
    file: ClaimFile
    lemmas: Mapping[str, Claim] = frozendict()  # the claims that it uses, by id
    is_saved: bool = False  # its evidence is in an output directory
    is_accepted_unknown: bool = False  # it is `unknown`, as the baseline records
    link_verdicts: tuple[LinkVerdict, ...] = ()  # of a chain that does not hold as a whole
    holds_for: str | None = None  # one more assumption, with which it has a certificate
    coq: CoqVerdict | None = None  # if Coq was run

    @property
    def id(self) -> str:
        return self.claim.id

    @property
    def step(self) -> Step | None:
        """Where it stands in a paper."""
        return self.file.steps_by_id.get(self.id) if isinstance(self.file, Paper) else None

    @property
    def links(self) -> tuple[LinkVerdict, ...]:
        """A verdict for each link, if `show` is a chain. A proof of the chain covers them all."""
        if self.verdict not in UNIVERSAL:
            return self.link_verdicts
        texts = list_link_texts(self.claim, self.file)
        return tuple(
            LinkVerdict(f"{self.id}/{i}", x, self.decision) for i, x in enumerate(texts, 1)
        )

    @property
    def verdict(self) -> str:
        return self.decision.verdict

    @property
    def ok(self) -> bool:
        is_expected = self.verdict == self.claim.expect or self.is_accepted_unknown
        return is_expected and not (self.coq and self.coq.status == "rejected")

    @property
    def witness(self) -> PointText | None:
        """A point where the claim is false or undefined."""
        return None if self.verdict in UNIVERSAL else self.decision.point

    @property
    def example(self) -> PointText | None:
        """An admissible point of a proved claim."""
        return self.decision.point if self.verdict in UNIVERSAL else None

    @property
    def evidence(self) -> str | None:
        """One of certificate, witness and solver; None for `unknown`."""
        return self.decision.evidence

    @cached_property
    def asymptotics(self) -> Json:
        """With `eventually`: the threshold and constants, or the subsequence where it fails."""
        certificate = self.decision.certificate
        if not self.claim.eventually or not certificate or self.verdict == "vacuous":
            return {}
        return read_evidence(self.claim, certificate).to_json()

    @property
    def threshold(self) -> str | None:
        """The term from which a proved claim with `eventually` holds."""
        return self.asymptotics.get("threshold")

    @property
    def constants(self) -> dict[str, str] | None:
        """The constants of its asymptotic terms, by name."""
        return self.asymptotics.get("constants")

    @property
    def certificate_path(self) -> Path:
        return get_certificate_path(self.id)

    @property
    def query_path(self) -> Path:
        return self.certificate_path.with_suffix(".smt2")

    def to_json(self) -> Json:
        claim, decision = self.claim, self.decision
        optional = {
            "certificate": self.certificate_path
            if self.is_saved and decision.certificate
            else None,
            "smt2": self.query_path if self.is_saved and decision.smt2 else None,
            "example": self.example,
            "witness": self.witness,
            "values": [{"term": term, "value": value} for term, value in decision.values] or None,
            "undefined_term": decision.undefined_term,
            "attempts": decision.attempts,
            "holds_for": self.holds_for,
            "links": self.links or None,
            "coq": self.coq and self.coq.status,
            "coq_reason": (self.coq and self.coq.reason) or None,
            "sequence": claim.sequences or None,
            "distribution": claim.distribution_texts or None,
            "eventually": claim.eventually,
            "model": claim.model.name if claim.model else None,
        }
        return {
            "id": self.id,
            "verdict": self.verdict,
            "expect": claim.expect,
            "ok": self.ok,
            "evidence": decision.evidence,
            **{key: to_jsonable(value) for key, value in optional.items() if value is not None},
            **self.asymptotics,
            "seconds": round(decision.seconds, 4),
            "reused": decision.is_reused,
            **self._describe_origin(),
            "source": claim.source,
            "family": claim.family,
            "note": claim.note,
            "int": list(claim.ints),
            "real": list(claim.reals),
            "assume": list(claim.assume_text),
            "show": claim.show_text,
            "use": [use.id for use in (*claim.uses, *claim.library_uses)],
        }

    def _describe_origin(self) -> Json:
        if isinstance(self.file, Paper) and (step := self.step):
            return _describe_step(self.file, step)
        return {"file": self.file.path.name}

    def __bool__(self) -> bool:
        return self.ok


def list_link_texts(claim: Claim, file: ClaimFile) -> list[str]:
    """Return each comparison of `show` as it was written, if `show` is a chain."""
    links = [] if claim.model else get_comparison_chain(claim.show)
    written = links and get_comparison_chain(parse_statement(claim, file.macros).show)
    return list(map(format_expr, written if len(written) == len(links) else links))


def _describe_step(paper: Paper, step: Step) -> Json:
    return {"file": paper.get_relative_name(step), "line": step.line, "latex": step.latex}


def describe_paper(paper: Paper) -> Json:
    """Return every step in the paper's order, and how much is not checked."""
    displayed = [formula for formula in paper.formulas if formula.is_displayed]
    marked = [step for formula in paper.formulas if formula.is_marked for step in formula.steps]
    return {
        "file": paper.path.name,
        "displayed": len(displayed),
        "displayed_not_checked": sum(not any(x.claim_id for x in f.steps) for f in displayed),
        "marked_not_checked": sum(not step.claim_id for step in marked),
        "steps": [
            {**_describe_step(paper, x), "id": x.claim_id or None, "reason": x.reason or None}
            for x in paper.iter_steps()
        ],
    }


@dataclass(frozen=True)
class Difference:
    """One way in which a run departs from its baseline."""

    name: str  # a claim's id, or a bound's name
    what: str  # verdict, evidence, statement, bound, new or missing
    message: str


@dataclass(frozen=True)
class Comparison:
    """A run compared with its baseline."""

    path: Path
    differences: tuple[Difference, ...]
    updated: bool = False
    refused: bool = False  # an update was asked for, but the run has a failure

    @property
    def ok(self) -> bool:
        return self.updated or not self.differences

    def to_json(self) -> Json:
        return {
            "path": str(self.path),
            "differences": to_jsonable(self.differences),
            "updated": self.updated,
            "ok": self.ok,
        }


@dataclass(frozen=True, repr=False)
class ProofRecords[Record: ClaimRecord]:
    """The claims in their files' order. Index it by id or by position."""

    claims: tuple[Record, ...]
    baseline: Comparison | None = None

    @property
    def ok(self) -> bool:
        return all(claim.ok for claim in self.claims) and (not self.baseline or self.baseline.ok)

    @property
    def verdict(self) -> str:
        """The verdict, where there is just one claim."""
        return self._single_claim.verdict

    @property
    def witness(self) -> PointText | None:
        return self._single_claim.witness

    @property
    def example(self) -> PointText | None:
        return self._single_claim.example

    @property
    def evidence(self) -> str | None:
        return self._single_claim.evidence

    @property
    def papers(self) -> list[Paper]:
        files = {id(claim.file): claim.file for claim in self.claims}
        return [file for file in files.values() if isinstance(file, Paper) and file.formulas]

    @property
    def _single_claim(self) -> Record:
        if len(self.claims) != 1:
            raise AttributeError(f'There are {len(self)} claims. Pick one: result["ID"].')
        return self.claims[0]

    def to_json(self) -> Json:
        return {
            "claims": [claim.to_json() for claim in self.claims],
            "counts": count_verdicts(self.claims),
            "papers": list(map(describe_paper, self.papers)),
            "baseline": to_jsonable(self.baseline),
            "ok": self.ok,
        }

    def __getitem__(self, key: str | int) -> Record:
        if isinstance(key, int):
            return self.claims[key]
        for claim in self.claims:
            if claim.id == key:
                return claim
        raise KeyError(key)

    def __iter__(self) -> Iterator[Record]:
        return iter(self.claims)

    def __len__(self) -> int:
        return len(self.claims)

    def __bool__(self) -> bool:
        """So that `assert evocert.prove(...)` fails when a claim does."""
        return self.ok


def format_statement(claim: Claim) -> str:
    """Definitions are expanded, so that editing one changes each statement that uses it."""
    distributions: dict[str, Node] = {}

    def format_formula(expr: Expr) -> str:
        return format_expr(restore_surface_syntax(expr, distributions))

    show = format_formula(claim.show)
    parts = {
        "int": claim.ints,
        "real": claim.reals,
        "sequence": claim.sequences,
        "assume": tuple(map(format_formula, claim.assume)),
        "random": tuple(f"{name} = {format_formula(x)}" for name, x in distributions.items()),
    }
    given = [f"{key} {', '.join(items)}" for key, items in parts.items() if items]
    model = [f"model {_format_model(claim.model)}"] if claim.model else []
    return "; ".join([*model, *given, f"show {show}"])


def _format_model(model: Model) -> str:
    """The keys that differ from their defaults. Parameters and assumptions are the claim's."""
    blocks = ", ".join(f"{block.variable} = {format_expr(block.size)}" for block in model.blocks)
    parts = [f"{'prefix' if model.is_prefix else 'blocks'} ({blocks})"]
    for field in fields(model):
        value = getattr(model, field.name)
        if field.compare and field.name not in _MODEL_LAYOUT and value != field.default:
            parts.append(f"{field.name} {value if isinstance(value, str) else format_expr(value)}")
    return ", ".join(parts)


def count_verdicts(claims: Iterable[ClaimRecord]) -> dict[str, int]:
    counts = Counter(claim.verdict for claim in claims)
    return {verdict: counts[verdict] for verdict in VERDICTS}
