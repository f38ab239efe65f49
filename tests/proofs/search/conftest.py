import pytest

from benchmarks.tactic_statistics import trace_search
from proofs.checker.claims import read_claim
from proofs.checker.rules import ProofChecker
from proofs.checker.signs import SignTable
from proofs.search import agenda
from proofs.search.serialization import TermSerializer


@pytest.fixture(scope="session")
def parse_claim():
    """A claim from one line: integer names | real names | assumptions; ... | what to show."""

    def parse_line(line, **keys):
        ints, reals, assume, show = line.split("|")
        table = {"id": "c", "int": ints.split(), "real": reals.split(), "show": show}
        return read_claim(table | {"assume": list(filter(str.strip, assume.split(";")))} | keys, {})

    return parse_line


@pytest.fixture
def check_tactic(monkeypatch):
    """Assert that the tactic, tried first, closes a goal, and that the proof replays."""
    estimate = agenda.estimate_work_per_success

    def check(name, claim, disabled_tactic=""):
        monkeypatch.setattr(
            agenda, "estimate_work_per_success", lambda x, *key: (x != name) * estimate(x, *key)
        )
        trace, serializer = trace_search(claim, 200_000, disabled_tactic), TermSerializer(claim)
        assert name in {x.tactic.name for x, counts in trace.attempts if counts.successes}
        proof = serializer.serialize(trace.proof)
        ProofChecker(claim, serializer.terms, {}).check_claim(proof, SignTable())

    return check


@pytest.fixture
def keep_tactics(monkeypatch):
    """Disable every tactic but the named ones, so that a true claim stays unknown."""
    find_tactics = agenda._find_applicable_tactics

    def keep(*names):
        def find_kept(*args):
            return [tactic for tactic in find_tactics(*args) if tactic.name in names]

        monkeypatch.setattr(agenda, "_find_applicable_tactics", find_kept)

    return keep
