"""A claim as an SMT-LIB 2.6 problem whose solutions are exactly its counterexamples."""

import json
from collections.abc import Mapping

from proofs.checker.claims import Claim
from proofs.export.smt2.formulas import format_symbol
from proofs.export.smt2.library import LIBRARY, find_used_entries, make_exponential_facts
from proofs.export.smt2.writer import TermWriter
from proofs.language.printer import format_expr


def write_problem(
    claim: Claim, definitions: Mapping[str, str] | None = None, recursive_powers: bool = True
) -> str:
    """`unsat` means that `show` is true at every admissible point, of which there may be none.

    `definitions` replace entries of the library, as with a solver's own exponential function.
    Without `recursive_powers`, a power with an integer exponent is written like any other.
    """
    writer = TermWriter(claim, recursive_powers)
    goals = [
        (f"assume {json.dumps(format_expr(x))}", writer.evaluate_condition(x).true)
        for x in claim.assume
    ]
    failure = f"(not {writer.evaluate_condition(claim.show).true})"
    goals.append((f"false or undefined: {json.dumps(format_expr(claim.show))}", failure))
    body = [
        *(f"(declare-const {format_symbol(name)} Int)" for name in claim.ints),
        *(f"(declare-const {format_symbol(name)} Real)" for name in claim.reals),
        *(f"(declare-fun {format_symbol(name)} (Real) Real)" for name in claim.sequences),
        *writer.lines,
        *(f"(assert {fact})" for fact in writer.facts + make_exponential_facts(writer.exponents)),
    ]
    library = {**LIBRARY, **(definitions or {})}
    used = find_used_entries("\n".join(body + [goal for _, goal in goals]), library)
    lines = [
        f"; Written by evocert for the claim {json.dumps(claim.id)}.",
        "; sat: a counterexample exists. unsat: the claim holds, or no point is admissible.",
        "(set-info :smt-lib-version 2.6)",
        "(set-logic ALL)",
        *(library[name] for name in used),
        *body,
        *(f"; {comment}\n(assert {goal})" for comment, goal in goals),
        "(check-sat)",
    ]
    return "\n".join(lines) + "\n"
