"""Replays the certificate of a claim about a model: lemmas, cases, arguments and obligations."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from proofs.checker.claims import Claim, read_claim
from proofs.checker.errors import CertificateError, require
from proofs.checker.obligations import RULES, Argument, Obligations, Step
from proofs.checker.parser import parse
from proofs.checker.process import Move, conjoin, disjoin
from proofs.checker.quantities import list_bounds
from proofs.checker.rules import ProofChecker
from proofs.checker.signs import SignTable
from proofs.checker.syntax import Expr

_LEMMA_KEYS = ("id", "int", "real", "assume", "show")


class Leaf(NamedTuple):
    """A plain claim, and its ordinary proof. `path` says where it stands in the certificate."""

    path: tuple[str, ...]
    claim: Claim
    terms: Mapping[str, str]
    proof: Any
    lemmas: Mapping[str, Claim]


def check_theorem(claim: Claim, theorem: Any, lemmas: Mapping[str, Claim]) -> None:
    for leaf in iter_leaves(claim, theorem, lemmas):
        try:
            ProofChecker(leaf.claim, leaf.terms, leaf.lemmas).check_claim(leaf.proof, SignTable())
        except CertificateError as error:
            raise CertificateError(f"{', '.join(leaf.path)}: {error}") from None


def iter_leaves(claim: Claim, theorem: Any, lemmas: Mapping[str, Claim]) -> Iterator[Leaf]:
    """Plain claims that imply `claim`, given `lemmas`. Each may use the lemmas before it."""
    match theorem:
        case {"lemmas": list(auxiliary), "proof": proof}:
            for entry in auxiliary:
                lemma = read_auxiliary_lemma(entry)
                yield from _iter_proof_leaves((lemma.id,), lemma, entry.get("proof"), lemmas)
                lemmas = {**lemmas, lemma.id: lemma}
            yield from _iter_proof_leaves((), claim, proof, lemmas)
        case _:
            raise CertificateError("it has no proof of a theorem")


def _iter_proof_leaves(
    path: tuple[str, ...], claim: Claim, proof: Any, lemmas: Mapping[str, Claim]
) -> Iterator[Leaf]:
    match proof:
        case {"cases": list(cases), "cover": cover}:
            conditions = [read_case(case, claim) for case in cases]
            is_covered = disjoin(*(conjoin(*parts) for parts in conditions))
            plain = replace(claim, show=is_covered, model=None)
            yield from _iter_proof_leaves((*path, "cases"), plain, cover, lemmas)
            for number, (case, parts) in enumerate(zip(cases, conditions, strict=True), 1):
                narrowed = replace(claim, assume=claim.assume + parts)
                yield from _iter_proof_leaves(
                    (*path, f"case {number}"), narrowed, case["proof"], lemmas
                )
        case {"arguments": list(entries)} if claim.model:
            bounds, obligations = list_bounds(claim.show), Obligations(claim)
            require(len(entries) == len(bounds), "each bound needs one argument")
            for number, (bound, entry) in enumerate(zip(bounds, entries, strict=True), 1):
                argument = read_argument(entry, obligations, lemmas)
                for obligation in obligations.iter_claims(bound, argument):
                    inner = (*path, f"argument {number}", obligation.id)
                    part = entry["obligations"].get(obligation.id)
                    yield from _iter_proof_leaves(inner, obligation, part, lemmas)
        case {"terms": dict(terms), "proof": steps} if not claim.model:
            require(all(isinstance(text, str) for text in terms.values()), "a term must be text")
            plain_lemmas = {name: lemma for name, lemma in lemmas.items() if not lemma.model}
            yield Leaf(path, claim, terms, steps, plain_lemmas)
        case _:
            raise CertificateError(f"{', '.join(path) or 'the theorem'} has no proof")


def _read_expr(text: Any, names: Collection[str], condition: bool = False) -> Expr:
    require(isinstance(text, str), "a term must be text")
    return parse(text, names, condition=condition)


def read_auxiliary_lemma(entry: Any) -> Claim:
    require(isinstance(entry, dict), "a lemma is not a table")
    return read_claim({key: entry[key] for key in _LEMMA_KEYS if key in entry})


def read_case(case: Any, claim: Claim) -> tuple[Expr, ...]:
    match case:
        case {"when": list(texts), "proof": _}:
            return tuple(_read_expr(text, claim.variables, True) for text in texts)
    raise CertificateError("a case needs `when` and `proof`")


def read_argument(entry: Any, obligations: Obligations, lemmas: Mapping[str, Claim]) -> Argument:
    names = obligations.claim.variables

    def read_move(move: Any) -> Move:
        match move:
            case {"weight": weight, "counts": list(counts), "exact": bool(is_exact)}:
                require(len(counts) == len(obligations.flips), "a move needs a count for each pool")
                return Move(
                    _read_expr(weight, names), tuple(_read_expr(k, names) for k in counts), is_exact
                )
        raise CertificateError("a move needs `weight`, `counts` and `exact`")

    def read_step(step: Any) -> Step:
        match step:
            case {"when": when, "moves": list(moves), "loss": text}:
                loss = None if text is None else _read_expr(text, names)
                return Step(_read_expr(when, names, True), tuple(map(read_move, moves)), loss)
        raise CertificateError("a step needs `when`, `moves` and `loss`")

    match entry:
        case {
            "rule": str(rule),
            "steps": list(steps),
            "lemma": str() | None as lemma,
            "constants": dict(constants),
            "obligations": dict(),
        } if rule in RULES:
            require(lemma is None or lemma in lemmas, "its lemma is not proved")
            return Argument(
                rule,
                _read_expr(entry.get("potential"), names),
                tuple(map(read_step, steps)),
                None if lemma is None else lemmas[lemma],
                _read_expr(entry.get("invariant"), names, True),
                {name: _read_expr(text, names) for name, text in constants.items()},
                _read_expr(entry.get("safe"), (*names, obligations.age), True),
            )
    raise CertificateError("an argument is incomplete, or names no rule")
