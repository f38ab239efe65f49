"""For each obligation and side condition, a false theorem that only it keeps out."""

import pytest

from checks.runtime.refutation import ChainRefuter
from evolve.algorithms.analysis import Analysis
from evolve.algorithms.instance import make_instance
from proofs.checker.claims import read_claim
from proofs.checker.errors import CertificateError, InputError
from proofs.checker.models import read_model
from proofs.checker.obligations import Obligations
from proofs.checker.quantities import list_bounds
from proofs.checker.theorems import check_theorem, read_argument
from proofs.search.budget import Budget
from proofs.theorems.obligation_prover import ObligationProver

UNPROVED = {"terms": {}, "proof": [["holds"]]}
# RLS on OneMax with two bits: E(T) is 3 from x = 0, and 2 from x = 1.
RLS = {"blocks": {"x": 2}, "fitness": "x", "goal": "x == 2", "mutation": "one-bit"}
MEANS = "if(x == 0, 3, 2)"
NEEDLE = {"fitness": "0"}
ONE_BIT = {"blocks": {"x": 1}, "goal": "x == 1"}
SAMPLED = {"fitness": "x/2", "samples": 1, "error": "1/10"}


def make_theorem(show, assume=(), **changes):
    table = {key: value for key, value in (RLS | changes).items() if value is not None}
    models = {"model": read_model("model", table)}
    return read_claim({"model": "model", "assume": assume, "show": show}, {}, models)


def make_step(weight="x + 1", counts=("1", "0"), when="0 == 0", loss="0", exact=True):
    moves = [{"weight": weight, "counts": list(counts), "exact": exact}]
    return {"when": when, "moves": moves, "loss": loss}


def make_argument(potential=MEANS, *steps, rule="upper", **entries):
    defaults = {"invariant": "0 == 0", "safe": "0 == 0", "constants": {}, "lemma": None}
    head = {"rule": rule, "potential": potential, "steps": list(steps or [make_step()])}
    return head | defaults | entries


def make_restart(ratio, period, repeats="1", *arguments, **entries):
    constants = {"ratio": ratio, "period": period, "repeats": repeats}
    return make_argument(*arguments, rule="restart", constants=constants, **entries)


LEMMAS = {"lemma": make_theorem("E(T) <= 2", ["x >= 1"])}
FORGERIES = {
    "start": ("start", make_theorem("E(T) <= 2"), make_argument("2", invariant="x == 1")),
    "invariant": (
        "invariant",
        make_theorem("E(T) <= 2", ["x == 1"], **NEEDLE),
        make_argument("2", invariant="x == 1"),
    ),
    "cover": ("cover", make_theorem("E(T) <= 2"), make_argument("2", make_step(when="x == 1"))),
    "lemma": ("lemma", make_theorem("E(T) <= 2"), make_argument("2", lemma="lemma")),
    "monotone": ("monotone-1", make_theorem("E(T) <= 3", **NEEDLE), make_argument()),
    "monotone-under-adversary": (
        "monotone-1",
        make_theorem("E(T) <= 3", error="1/4", tolerance=1, fitness="if(x == 2, 9, 5/4*x)"),
        make_argument(),
    ),
    "move-rejected": (
        "move-1",
        make_theorem("E(T) <= 1", fitness="-x", **ONE_BIT),
        make_argument("1"),
    ),
    "move-tied": (
        "move-1",
        make_theorem("E(T) <= 1", neutral="1/2", **NEEDLE, **ONE_BIT),
        make_argument("1"),
    ),
    "move-infeasible": (
        "move-1",
        make_theorem("E(T) <= 1", feasible="x == 0", **ONE_BIT),
        make_argument("1"),
    ),
    "move-weight": ("move-1", make_theorem("E(T) <= 2"), make_argument("2")),
    "move-longer-prefix": (
        "move-1",
        make_theorem(
            "E(T) <= 2",
            ["x == 0"],
            blocks=None,
            prefix={"x": 2},
            fitness="if(x == 2, -1, x)",
            goal="x == 1",
        ),
        make_argument("2", make_step("2"), invariant="x == 0"),
    ),
    "rival": (
        "rival-1",
        make_theorem(
            "E(T) <= 9/4",
            blocks={"x": 4},
            fitness="abs(x - 1) + x/10",
            goal="x == 0 or x == 4",
            offspring=8,
        ),
        make_argument(
            "if(x == 3, 6/5, 9/4)",
            make_step("9/4", ("0", "1"), "x == 1"),
            make_step("if(x == 3, 6/5, 21/20)", when="x > 1"),
        ),
    ),
    "pointwise-lower": (
        "pointwise-1",
        make_theorem("E(T) >= 4", ["x == 0"]),
        make_argument("4", make_step("1", loss=None), rule="lower"),
    ),
    "pointwise-upper": (
        "pointwise-1",
        make_theorem("E(T) <= 3", **NEEDLE),
        make_argument(MEANS, make_step(loss=None)),
    ),
    "drift-upper": ("drift-1", make_theorem("E(T) <= 2"), make_argument("2 - x", make_step("1"))),
    "drift-lower": (
        "drift-1",
        make_theorem("E(T) >= 4", ["x == 0"]),
        make_argument("4", make_step("4", loss=None), rule="lower"),
    ),
    "drift-loss": (
        "drift-1",
        make_theorem("E(T) <= 3", **NEEDLE),
        make_argument(MEANS, make_step(loss="1")),
    ),
    "drift-no-flip": (
        "drift-1",
        make_theorem("E(T) >= 4", ["x == 0"]),
        make_argument("4", make_step("4", ("0", "0"), loss=None, exact=False), rule="lower"),
    ),
    "drift-lower-offspring": (
        "drift-1",
        make_theorem("E(T) >= 2", ["x == 1"], offspring=2),
        make_argument("2", make_step("2", loss=None), rule="lower", invariant="x == 1"),
    ),
    "bound": ("bound", make_theorem("E(T) <= 2"), make_argument()),
    "bound-strict": ("bound", make_theorem("E(T) < 1 - x", **ONE_BIT), make_argument("1")),
    "restart-potential": ("potential", make_theorem("Pr(T > 2) <= 1/4"), make_restart("1/4", "2")),
    "restart-budget": ("bound", make_theorem("Pr(T > 2) <= 1/4"), make_restart("1/2", "5", "2")),
    "restart-fraction": (
        "bound",
        make_theorem("Pr(T > 1/2) <= 2/3", **ONE_BIT),
        make_restart("2/3", "1/2", "1", "1"),
    ),
    "decay-potential": (
        "potential",
        make_theorem("Pr(T > 0) <= 1/2", **ONE_BIT),
        make_argument("1/2", make_step("1/2"), rule="decay", constants={"decay": "1"}),
    ),
    "survival-potential": (
        "potential",
        make_theorem("Pr(T > 2) >= 1", ["x == 0"]),
        make_argument(MEANS, make_step(loss=None), rule="survival", constants={"peak": "1"}),
    ),
    "safe-start": (
        "safe-start",
        make_theorem("Pr(x == 0, 5) >= 1/2"),
        make_restart("1/2", "5", safe="0 == 1"),
    ),
    "safe-move": (
        "safe-move",
        make_theorem("Pr(x == 1, 4) >= 1/2", **NEEDLE, **ONE_BIT),
        make_restart("1/2", "4", "1", "1", safe="x == 1"),
    ),
    "safe-end": ("safe-end", make_theorem("Pr(x == 0, 5) >= 1/2"), make_restart("1/2", "5")),
    "sampling-error": (
        "bound",
        make_theorem("Pr(x == 2, 299) >= 99/100", **SAMPLED),
        make_restart("1/100", "299", safe="x == 2"),
    ),
}
MALFORMED = {
    "parameters": (
        make_theorem("E(T) <= 1/2", mutation="standard-bit", rate=2, **ONE_BIT),
        make_argument("1/2", make_step("1/2")),
    ),
    "states": (make_theorem("E(T) <= 2", feasible="1/x > 0"), make_argument("2")),
}


def prove_obligations(claim, argument):
    """A theorem's proof, with a forged proof of each obligation that the prover fails on."""
    obligations, prover = Obligations(claim), ObligationProver(claim, {}, Budget())
    parsed = read_argument(argument | {"obligations": {}}, obligations, LEMMAS)
    claims = obligations.iter_claims(list_bounds(claim.show)[0], parsed)
    proofs = {x.id: prover.prove(x, 20_000) or UNPROVED for x in claims}
    arguments = [argument | {"obligations": proofs}]
    return {"lemmas": prover.auxiliary, "proof": {"arguments": arguments}}


def assert_only_obligation_rejects(name, claim, argument, monkeypatch):
    theorem = prove_obligations(claim, argument)
    with pytest.raises(CertificateError, match=f"argument 1, {name}: "):
        check_theorem(claim, theorem, LEMMAS)
    original = Obligations.iter_claims
    monkeypatch.setattr(
        Obligations, "iter_claims", lambda *args: (x for x in original(*args) if x.id != name)
    )
    check_theorem(claim, theorem, LEMMAS)


@pytest.mark.parametrize("forgery", FORGERIES)
def test_false_theorem_passes_without_obligation(forgery, monkeypatch):
    name, claim, argument = FORGERIES[forgery]
    assert ChainRefuter(claim, claim.model, Budget()).search(is_quick=True)
    assert_only_obligation_rejects(name, claim, argument, monkeypatch)


@pytest.mark.parametrize("name", MALFORMED)
def test_malformed_model_passes_without_obligation(name, monkeypatch):
    claim, argument = MALFORMED[name]
    with pytest.raises(InputError):
        Analysis(make_instance(claim.model, {}))
    assert_only_obligation_rejects(name, claim, argument, monkeypatch)


@pytest.mark.parametrize(
    ("claim", "argument", "reason"),
    [
        (make_theorem("E(T) <= 3", **SAMPLED), make_argument(), "with sampled estimates"),
        (make_theorem("E(T) >= 3"), make_argument(), "does not fit the bound"),
        (make_theorem("Pr(T > 0) <= 3"), make_argument(), "does not fit the bound"),
        (make_theorem("E(T) >= 0"), make_argument(rule="lower"), "needs a pointwise step"),
        (make_theorem("E(T) >= 2"), make_argument("2", rule="lower", lemma="lemma"), "no lemma"),
        (make_theorem("E(T) <= 2", **NEEDLE), make_argument("2", lemma="lemma"), "model differs"),
        (make_theorem("E(T) <= 2"), make_argument("2", lemma="other"), "lemma is not proved"),
        (make_theorem("E(T) <= 3"), make_argument(MEANS, make_step(exact=False)), "exact move"),
        (make_theorem("Pr(T > 5) <= 1"), make_restart("x", "5"), "depends on the state"),
        (make_theorem("Pr(x == 2, x) >= 0"), make_restart("1", "5"), "depends on the initial"),
        (make_theorem("Pr(x == 2, 5) <= 0"), make_restart("1", "5"), "from above"),
        (make_theorem("E(T) <= 3", selection="comma"), make_argument(), "plus selection"),
        (make_theorem("E(T) <= 3", mutation="heavy-tailed"), make_argument(), "heavy-tailed"),
        (make_theorem("1 - E(T) >= -2"), make_argument(), "alone on one side"),
    ],
)
def test_argument_outside_the_rules_is_rejected(claim, argument, reason):
    with pytest.raises(CertificateError, match=reason):
        check_theorem(claim, prove_obligations(claim, argument), LEMMAS)


def test_cases_must_cover_the_assumptions():
    claim, argument = make_theorem("E(T) <= 2"), make_argument("2", invariant="x == 1")
    narrowed = make_theorem("E(T) <= 2", ["x == 1"])
    theorem = prove_obligations(narrowed, argument)
    check_theorem(narrowed, theorem, {})
    cases = {"cases": [{"when": ["x == 1"], "proof": theorem["proof"]}], "cover": UNPROVED}
    with pytest.raises(CertificateError, match=r"^cases: "):
        check_theorem(claim, theorem | {"proof": cases}, {})


def test_auxiliary_lemma_and_every_bound_need_a_proof():
    claim = make_theorem("E(T) <= 3")
    theorem = prove_obligations(claim, make_argument())
    check_theorem(claim, theorem, {})
    false_lemma = {"id": "false", "show": "0 == 1", "proof": UNPROVED}
    with pytest.raises(CertificateError, match=r"^false: "):
        check_theorem(claim, theorem | {"lemmas": [false_lemma]}, {})
    with pytest.raises(CertificateError, match="each bound needs one argument"):
        check_theorem(make_theorem("E(T) == 3"), theorem, {})
    with pytest.raises(CertificateError, match="has no proof"):
        check_theorem(claim, theorem | {"proof": UNPROVED}, {})
