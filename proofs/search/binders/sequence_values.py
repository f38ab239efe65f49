"""Builds the sequences at which lemmas are applied, and the binder atoms over them."""

from proofs.checker.axioms import SequenceValue
from proofs.checker.normal_form import get_binder_type, make_variable, substitute_atom
from proofs.checker.parser import parse
from proofs.checker.polynomial import Atom, Poly, get_atoms
from proofs.checker.semantics import INDEX
from proofs.checker.signatures import CERTIFICATE_FUNCTIONS
from proofs.checker.syntax import INFINITY, Expr, Node, get_free_names, substitute
from proofs.language.poly_structure import VARIABLES
from proofs.language.terms import poly_to_expr
from proofs.search.binders.conditions import evaluate_term
from proofs.search.context import Context


def get_sequence(x: Atom) -> SequenceValue:
    """The body of a binder atom."""
    return SequenceValue(INDEX, x.label, {f"${i}": p for i, p in enumerate(x.args[2:])})


def compose_sequence(template: str, /, **operands: SequenceValue | Poly) -> SequenceValue:
    """The sequence k -> `template`, which is claim text in k and the names of `operands`."""
    sequences = [name for name, x in operands.items() if isinstance(x, SequenceValue)]
    scalars = [name for name in operands if name not in sequences]
    body = parse(template, ["k", *scalars], None, False, CERTIFICATE_FUNCTIONS, sequences)
    replacements: dict[str, Expr] = {"k": INDEX}
    parameters: dict[str, Poly] = {}
    for name, operand in operands.items():
        if isinstance(operand, Poly):
            parameters[name] = operand
            continue
        renamed = {x: f"{name}.{x}" for x in operand.parameters}
        parameters |= {renamed[x]: p for x, p in operand.parameters.items()}
        replacements[name] = substitute(Node("lambda", (operand.index_name, operand.body)), renamed)
    return SequenceValue(INDEX, substitute(body, replacements), parameters)


def make_sequence(p: Poly, index: Atom) -> SequenceValue:
    """The sequence `index -> p`. A binder without the index is a parameter, and stays an atom."""
    names = {str(x.label): x.poly for x in get_atoms(p) if x.kind in VARIABLES and x != index}
    for i, x in enumerate(sorted(get_atoms(p), key=lambda x: (-len(x), x))):
        if get_binder_type(x.kind) and index not in x.inside:
            names[f"#parameter{i}"] = x.poly
            p = substitute_atom(p, x, make_variable(f"#parameter{i}").poly)
    body = substitute(poly_to_expr(p), {str(index.label): INDEX})
    used = sorted(get_free_names(body) & names.keys())
    return SequenceValue(INDEX, body, {name: names[name] for name in used})


def make_binder(
    ctx: Context, kind: str, low: Poly, high: Poly, sequence: SequenceValue
) -> Atom | None:
    """The atom of this kind over `sequence`. A kind that ends in `Inf` ignores `high`."""
    op = kind.removesuffix("Inf")
    binder = Node(op, (INDEX, "#low", "#high" if op == kind else INFINITY, sequence.body))
    value = evaluate_term(ctx, binder, {**sequence.parameters, "#low": low, "#high": high})
    return value.atom if value else None
