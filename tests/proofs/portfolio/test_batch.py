import os
from contextlib import closing

import pytest

from proofs.checker.claims import read_claim
from proofs.portfolio import batch, process_pool
from proofs.portfolio.decision import InconsistencyError

# Each claim's id says how this prover behaves.
PROVER = """
import os, time
from proofs.portfolio.decision import Decision, InconsistencyError

def decide(claim, seconds, effort, lemmas, cross_check):
    match claim.id:
        case "native": pow(3, 2**10**6, 2**10**6 + 1)
        case "crash": os.abort()
        case "memory": bytearray(5 * 2**30)
        case "error": 1 / 0
        case "inconsistent": raise InconsistencyError("both")
        case "slow": time.sleep(0.3)
        case "solver": return Decision(claim.id, "proved", "solver")
        case "false": return Decision(claim.id, "refuted", "witness", {"format": 1})
    return Decision(claim.id, "proved", "certificate", {"lemmas": list(lemmas)})
"""


@pytest.fixture
def decide(tmp_path, monkeypatch):
    (tmp_path / "scripted.py").write_text(PROVER)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(batch, "DECIDE", "scripted:decide")
    process_pool.stop_idle_workers()
    yield batch.decide_all
    process_pool.stop_idle_workers()


def create_claim(name, use=()):
    return read_claim({"id": name, "show": "1 < 2", "use": use})


def create_job(function, *arguments):
    return process_pool.Job(function, lambda _: arguments)


@pytest.mark.parametrize(
    ("name", "seconds", "reason"),
    [
        ("native", 0.1, "the time ran out"),
        ("crash", None, "its worker process died (Abort"),
        ("memory", None, "the memory ran out"),
        ("error", None, "ZeroDivisionError"),
    ],
)
def test_worker_failure_affects_only_its_claim(decide, name, seconds, reason):
    decisions = decide(
        [create_claim("before"), create_claim(name), create_claim("after")], seconds, jobs=1
    )
    assert [x.verdict for x in decisions] == ["proved", "unknown", "proved"]
    assert reason in decisions[1].attempts.reason


def test_a_claim_waits_for_its_lemmas_and_gets_only_the_certified_ones(decide):
    names = ["slow", "solver", "false", "error"]
    decisions = decide([*map(create_claim, names), create_claim("user", names)], jobs=2)
    assert decisions[-1].certificate == {"lemmas": ["slow"]}


def test_inconsistency_is_raised(decide):
    with pytest.raises(InconsistencyError):
        decide([create_claim("inconsistent")])


def test_workers_are_kept_between_calls_and_replaced_when_dead():
    def get_worker_id():
        return dict(process_pool.run_jobs([create_job("os:getpid")]))[0]

    first = get_worker_id()
    assert get_worker_id() == first != os.getpid()
    os.kill(first, 9)
    os.waitid(os.P_PID, first, os.WEXITED | os.WNOWAIT)
    assert get_worker_id() not in (first, os.getpid())


def test_far_more_processes_than_cores_are_not_started(monkeypatch):
    monkeypatch.setattr(process_pool, "count_cores", lambda: 1)
    process_pool.stop_idle_workers()
    assert len(set(dict(process_pool.run_jobs([create_job("os:getpid")] * 9, 1000)).values())) == 2


def test_closing_the_generator_stops_busy_workers():
    ids = dict(process_pool.run_jobs([create_job("os:getpid")] * 2, 2)).values()
    with closing(
        process_pool.run_jobs([create_job("time:sleep", 1000), create_job("os:getpid")], 2)
    ) as results:
        _, finished = next(results)
    (sleeper,) = set(ids) - {finished}
    with pytest.raises(ProcessLookupError):
        os.kill(sleeper, 0)


def test_pool_handles_large_messages_and_worker_output():
    jobs = [create_job("builtins:print", "noise"), create_job("builtins:bytes", b"x" * 10**7)]
    assert dict(process_pool.run_jobs(jobs)) == {0: None, 1: b"x" * 10**7}


def test_cpu_limit_stops_a_native_call_without_a_timeout(decide, monkeypatch):
    monkeypatch.setattr(batch, "_MAX_CLAIM_CPU_SECONDS", 0.2)
    native, slow = decide([create_claim("native"), create_claim("slow")], jobs=1)
    assert (native.attempts.reason, native.is_crash) == ("the CPU time ran out", False)
    assert slow.verdict == "proved"  # it sleeps for longer, as a process does on a busy machine
