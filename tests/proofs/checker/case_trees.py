"""Completes a proof outline: the end `["cases", *ends]` becomes a tree of splits."""

import re

from proofs.checker.errors import CertificateError
from proofs.checker.normal_form import get_binder_type
from proofs.checker.rules import ProofChecker
from proofs.checker.semantics import UncheckedSeriesError
from proofs.checker.signs import SIGNS, SignTable, UnknownSignError
from proofs.language.printer import format_expr

RELATIONS = {signs: relation for relation, signs in SIGNS.items()}


def format_poly(p):
    terms = (
        "*".join([f"({c})", *(format_power(atom, k) for atom, k in monomial)])
        for monomial, c in p.items()
    )
    return " + ".join(terms) or "0"


def format_power(atom, exponent):
    args = [format_poly(argument) for argument in atom.args]
    if atom.kind == "exp":
        return f"exp(({exponent})*({args[0]}))"
    if get_binder_type(atom.kind):
        body = format_expr(atom.label).replace("#", "index")
        body = re.sub(r"\$(\d+)", lambda match: f"({args[2 + int(match[1])]})", body)
        high = "inf" if atom.kind.endswith("Inf") else args[1]
        text = f"{atom.kind.removesuffix('Inf')}(index0, {args[0]}, {high}, {body})"
    elif atom.kind == "at":
        text = f"{atom.label}[{args[0]}]"
    else:
        text = f"{atom.kind}({args[0]})" if args else atom.label or atom.kind
    return text if exponent == 1 else f"{text}^({exponent})"


def split_cases(*ends):
    """Try `ends`, then `holds`, then each `out`; split on the first sign that one of them needs."""
    return ["cases", *ends]


class _CaseExpander(ProofChecker):
    depth, max_depth = 0, 0

    def check_proof(self, proof, table, scope):
        if proof[-1][0] != "cases":
            return super().check_proof(proof, table, scope)
        self.check_steps(proof[:-1], table, scope)
        outs = [["out", i] for i in range(len(self.claim.assume))]
        outline, question = proof[-1], None
        for end in [*outs, *outline[1:], ["holds"]]:
            try:
                self.check_end(end, table.copy(), scope)
            except (UnknownSignError, UncheckedSeriesError) as error:
                question = question or error
            except CertificateError:
                continue
            else:
                proof[-1] = end
                return None
        if not question or self.depth > self.max_depth:
            raise CertificateError("no end closes a case")
        if isinstance(question, UnknownSignError):
            term, relation = format_poly(question.poly), RELATIONS[question.signs]
            tail = [["split", term, relation, [outline], [outline]]]
        else:
            term = format_poly(question.series.poly)
            tail = [["defined", f"d{self.depth}", term, [outline]], outline]
        self.depth += 1
        self.check_proof(tail, table, scope)
        self.depth -= 1
        proof[-1:] = tail
        return None


def complete_proof(claim, outline, lemmas=None, max_depth=24):
    """Return a proof of `claim`, or raise `CertificateError`."""
    proof = copy_outline(outline)
    expander = _CaseExpander(claim, {}, lemmas or {})
    expander.max_depth = max_depth
    expander.check_claim(proof, SignTable())
    return proof


def copy_outline(outline):
    """Unlike `deepcopy`, copy a list once for each place in which it occurs."""
    return [copy_outline(part) for part in outline] if isinstance(outline, list) else outline
