"""A claim file's text as Coq identifiers and comments, so that none of it is read as code."""

import re
from hashlib import sha256

# Coq's keywords, and every word that a statement uses.
_RESERVED = frozenset(
    """as at by cofix else end exists exists2 fix for forall fun if in let match mod return then
    using where with Axiom CoFixpoint Definition Fixpoint Hypothesis Parameter Prop SProp Set
    Theorem Type Variable IF R Z IZR True False Rabs Rmax Rmin exp ln sqrt floor ceil whole
    power_defined sum prod harmonic factorial binomial PI test both either negation when maximum
    successes summable series_sum lies_between continuous_between integral improper_integrable
    improper_integral algorithm bits history nat model start string adversary size ones take drop
    leading_ones Standard_bit One_bit errs_below well_formed exact_estimate adversarial_estimate
    sampled_estimate tail_probability state_probability expected_time_at_most
    expected_time_at_least""".split()  # noqa: SIM905
)


def format_variable(name: str) -> str:
    """The name itself where Coq allows. Any other gets a `'`, which no name in a claim has."""
    if re.fullmatch(r"[A-Za-zΑ-Ωα-ω][A-Za-zΑ-Ωα-ω0-9_]*", name):
        return name + "'" * (name in _RESERVED)
    return "x'" + re.sub(r"[^A-Za-z0-9_]", lambda letter: f"'{ord(letter[0]):x}'", name)


def get_file_stem(claim_id: str) -> str:
    """A name for a file and its module, distinct for each id, also where case is ignored."""
    words = re.sub(r"[^a-z0-9]+", "_", claim_id.lower()).strip("_")[:80]
    if re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", claim_id) and len(claim_id) <= 80:
        return f"claim_{words}"
    return f"claim_{words}__{sha256(claim_id.encode()).hexdigest()[:12]}"


def format_comment(*lines: str) -> str:
    """Coq's comments nest, and an odd quote in one hides its end."""
    text = "\n   ".join(
        "".join(letter if letter.isprintable() else " " for letter in line) for line in lines
    )
    return "(* " + text.replace('"', "''").replace("(*", "( *").replace("*)", "* )") + " *)"
