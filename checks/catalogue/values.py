"""Exact values of a catalogue's definitions, and the bounds in its claims."""

from fractions import Fraction

from proofs.checker.claims import Claim, ClaimFile
from proofs.checker.errors import InputError
from proofs.checker.parser import parse
from proofs.checker.syntax import Expr, Node
from proofs.numeric.evaluate import evaluate_rational


def evaluate_definition(catalogue: ClaimFile, text: str, **point: Fraction | int) -> Fraction:
    """An expression over the catalogue's definitions, exactly."""
    values = {name: Fraction(value) for name, value in point.items()}
    return evaluate_rational(parse(text, point, catalogue.macros), values)


def find_claim(catalogue: ClaimFile, claim_id: str) -> Claim:
    for claim in catalogue.claims:
        if claim.id == claim_id:
            return claim
    raise InputError(f'{catalogue.path} has lost its claim "{claim_id}". Put it back.')


def get_lower_bound(claim: Claim) -> Expr:
    """B, in a claim that shows A >= B or A > B, or a chain that begins so."""
    first = claim.show
    while isinstance(first, Node) and first.op == "and":
        first = first.args[0]
    if not isinstance(first, Node) or first.op not in (">=", ">"):
        raise InputError(f'claim "{claim.id}" is read as a lower bound. Write it as A >= B.')
    return first.args[1]
