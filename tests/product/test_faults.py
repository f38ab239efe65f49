"""Each fault ends with a clear message, no stray process, and the last good report intact."""

import json
import math
import os
import select
import shlex
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from checks.claims.prove import prove
from evocert.cli.main import main
from proofs.portfolio.decision import Decision
from proofs.portfolio.process_pool import count_cores

CLAIMS = '[[claim]]\nid = "first"\nshow = "2 > 1"\n[[claim]]\nid = "second"\nshow = "3 > 1"'
# A prover that names its process, and then never returns from a native call on the first claim.
STALLING = """
import os
from proofs.portfolio.decision import Decision, InconsistencyError

def decide(claim, seconds, effort, lemmas, cross_check):
    if cross_check:
        os.write(2, b"%d\\n" % os.getpid())
        raise InconsistencyError(f"{claim.id} has both")
    if claim.id in ("first", "lemma-9"):
        os.write(2, b"%d\\n" % os.getpid())
        pow(3, 2**10**6, 2**10**6 + 1)
    return Decision(claim.id, "proved")

if __name__ == "__main__":
    from evocert.cli.main import run_program
    from proofs.portfolio import batch
    batch.DECIDE = "stalling:decide"
    raise SystemExit(run_program())
"""
CLUSTER = """
import signal, time
from distributed import LocalCluster
signal.signal(signal.SIGINT, signal.default_int_handler)
options = dict(n_workers=1, processes=False, dashboard_address=None)
with LocalCluster(**options, protocol="tcp://", host="127.0.0.1") as cluster:
    print(cluster.scheduler_address, flush=True)
    while not cluster.scheduler.tasks:
        time.sleep(0.01)
    print("busy", flush=True)
    time.sleep(100)
"""
CLUSTER_RUN = """
import sys, time
from evocert.cli import main
from evocert.cli.commands import check
from checks.support.parallel import parallel_map
check.run = lambda _: parallel_map(time.sleep, [0.2] * 500, scheduler=sys.argv[1])
sys.exit(main.main(["check", "", ""]))
"""


def read_contents(directory):
    return {path: path.is_file() and path.read_bytes() for path in directory.rglob("*")}


@pytest.fixture
def good_report(tmp_path):
    (tmp_path / "claims.toml").write_text(CLAIMS)
    assert prove(tmp_path / "claims.toml", out=tmp_path / "out", jobs=1).ok
    return read_contents(tmp_path / "out")


@pytest.fixture
def start_stalled(tmp_path, environment):
    @contextmanager
    def start(*arguments):
        (tmp_path / "stalling.py").write_text(STALLING)
        # An edit, so that the stored certificate of the first claim does not replay.
        (tmp_path / "claims.toml").write_text(CLAIMS.replace("2 > 1", "2 > 3"))
        pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen(
            [sys.executable, "stalling.py", *arguments],
            cwd=tmp_path,
            env=environment,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            **pipes,
        ) as process:
            try:
                assert select.select([process.stderr], [], [], 60)[0]
                yield process, int(process.stderr.readline())
            finally:
                process.kill()

    return start


# Workers share the command's standard error, so `communicate` returns only when all have ended.
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_interrupt_keeps_previous_report(start_stalled, good_report, tmp_path, stop):
    with start_stalled("prove", "claims.toml", "--out", "out", "--timeout", "100") as (process, _):
        process.send_signal(stop)
        assert process.communicate(timeout=30)[1] == "evocert: interrupted\n"
    assert process.returncode == 130
    assert read_contents(tmp_path / "out") == good_report


def test_workers_exit_with_killed_command_and_next_run_removes_staging(
    start_stalled, good_report, tmp_path
):
    with start_stalled("prove", "claims.toml", "--out", "out", "--timeout", "100") as (process, _):
        process.kill()
        assert process.communicate(timeout=30)[1] == ""
    assert good_report.items() <= read_contents(tmp_path / "out").items()
    (tmp_path / "claims.toml").write_text(CLAIMS)
    assert prove(tmp_path / "claims.toml", out=tmp_path / "out").ok
    assert read_contents(tmp_path / "out").keys() == good_report.keys()


def test_killed_worker_affects_only_its_claim(start_stalled, tmp_path):
    (tmp_path / "claims.toml").write_text(CLAIMS)
    with start_stalled("prove", "claims.toml", "--json", "--jobs", "1") as (process, worker):
        os.kill(worker, signal.SIGKILL)
        first, second = json.loads(process.communicate(timeout=30)[0])["claims"]
    assert (first["verdict"], second["verdict"], process.returncode) == ("unknown", "proved", 1)
    assert "worker process died" in first["attempts"]["reason"]


@pytest.mark.skipif(count_cores() < 2, reason="on one core, runs need no worker")
def test_parallel_map_reports_killed_worker(environment):
    code = """
import signal, sys
from evocert.cli import main
from evocert.cli.commands import check
from checks.support.parallel import parallel_map
check.run = lambda _: parallel_map(signal.raise_signal, [signal.SIGKILL] * 2, jobs=2)
sys.exit(main.main(["check", "", ""]))
"""
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True)
    assert done.returncode == 2
    assert done.stderr.startswith(b"evocert: error: a worker process died")


@pytest.mark.skipif(count_cores() < 2, reason="on one core, runs need no worker")
def test_parallel_map_workers_exit_with_killed_command(environment):
    code = """
import os, time
from checks.support.parallel import parallel_map
parallel_map(lambda _: (os.write(1, b"."), time.sleep(100)), [1, 2], jobs=2)
"""
    pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", code], env=environment, **pipes) as process:
        assert process.stdout.read(2) == b".."
        process.kill()
        assert process.communicate(timeout=30)[0] == b""


def test_timeout_interrupts_native_call(start_stalled, tmp_path):
    (tmp_path / "claims.toml").write_text(CLAIMS)
    with start_stalled("prove", "claims.toml", "--timeout", "0.1") as (process, _):
        printed = process.communicate(timeout=30)[0]
    assert "the time ran out" in printed and "1 proved, 1 unknown" in printed


def test_a_certificate_that_a_point_contradicts_stops_the_run(start_stalled, good_report, tmp_path):
    arguments = ("prove", "claims.toml", "--only", "second", "--cross-check", "--out", "out")
    with start_stalled(*arguments) as (process, _):
        printed, errors = process.stdout.read(), process.stderr.read()
        assert (printed, process.wait()) == ("", 1)
    assert "INTERNAL ERROR, trust no verdict" in errors and "second has both" in errors
    assert read_contents(tmp_path / "out") == good_report


def test_verify_refuses_locked_output_directory(start_stalled, evocert, good_report, tmp_path):
    with start_stalled("verify", "--only", "lemma-9", "--out", "out") as (process, _):
        second = evocert("verify", "--out", "out")
        assert (tmp_path / "out/.evocert-staging").is_dir()
        process.terminate()
        process.communicate(timeout=30)
    assert second.returncode == 2
    assert "out: another evocert is writing there" in second.stderr
    assert read_contents(tmp_path / "out") == good_report


def test_prove_keeps_previous_report_when_disk_is_full(evocert, good_report, tmp_path):
    size_limit = (
        len(good_report[tmp_path / "out/index.html"]) // 2
    )  # the last file to fit is not this
    done = evocert(
        "prove", "claims.toml", "--only", "first", "--out", "out", RLIMIT_FSIZE=size_limit
    )
    assert done.returncode == 2
    assert "out: cannot write there" in done.stderr and "Free disk space" in done.stderr
    assert read_contents(tmp_path / "out") == good_report


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_full_standard_output_exits_with_status_2(evocert, good_report):
    with open("/dev/full", "w") as full:
        done = evocert("check", "claims.toml", "out", stdout=full)
    assert (done.returncode, done.stderr) == (2, "evocert: error: No space left on device\n")


@pytest.mark.parametrize("arguments", [("check", "claims.toml", "out", "--json"), ("--help",)])
def test_closed_pipe_exits_silently(evocert, good_report, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    done = evocert(*arguments, stdout=writer)
    os.close(writer)
    assert done.stderr == ""
    assert done.returncode in (0, 141)


def test_run_works_without_writable_jit_cache(evocert, environment):
    environment["NUMBA_CACHE_LOCATOR_CLASSES"] = "UserProvidedCacheLocator"
    environment.pop("NUMBA_CACHE_DIR", None)
    done = evocert("run", "--n=20", "--p=1/3", "--eps=1/10", "--target-size=3", "--runs=10^5")
    assert (done.returncode, done.stderr) == (0, "") and "100,000" in done.stdout


def test_check_rejects_truncated_certificate(evocert, good_report, tmp_path):
    path = tmp_path / "out/certificates/first.json"
    path.write_bytes(good_report[path][:30])
    done = evocert("check", "claims.toml", "out")
    assert done.returncode == 1
    assert "FAILED first" in done.stdout and "cut short" in done.stdout
    assert "1 of 2 claims replayed" in done.stdout


def test_verify_rejects_truncated_baseline(evocert, good_report, tmp_path):
    (tmp_path / "baseline.json").write_text('{\n  "format": 1,\n  "claims": {\n    "lem')
    done = evocert("verify", "--baseline", "baseline.json", "--out", "out")
    assert done.returncode == 2
    assert "baseline.json: this baseline is damaged or cut short" in done.stderr
    assert read_contents(tmp_path / "out") == good_report


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGSEGV])
def test_crashed_worker_leaves_the_baseline_unchanged(start_stalled, tmp_path, stop):
    (tmp_path / "claims.toml").write_text(CLAIMS)
    path = tmp_path / "baseline.json"
    assert prove(tmp_path / "claims.toml", baseline=path, update_baseline=True, jobs=1)
    before = path.read_text()
    arguments = ("prove", "claims.toml", "--baseline", "baseline.json", "--update-baseline")
    with start_stalled(*arguments) as (process, worker):
        os.kill(worker, stop)
        assert "is not updated" in process.communicate(timeout=30)[0]
    assert (process.returncode, path.read_text()) == (1, before)


def test_verdict_is_printed_while_a_later_claim_runs(start_stalled, tmp_path):
    (tmp_path / "quick.toml").write_text('[[claim]]\nid = "quick"\nshow = "1 > 0"\n' + CLAIMS)
    with start_stalled("prove", "quick.toml", "--jobs", "1") as (process, _):
        process.kill()
        assert process.communicate(timeout=30)[0] == "proved     quick\n"


def test_default_run_has_no_wall_timeout(monkeypatch):
    def record_jobs(jobs, processes):
        assert [(job.seconds, job.arguments({})[1]) for job in jobs] == [(math.inf, None)]
        yield 0, Decision("claim", "proved")

    monkeypatch.setattr("proofs.portfolio.batch.run_jobs", record_jobs)
    assert prove("1 < 2") and main(["prove", "--show", "1 < 2"]) == 0


@pytest.mark.parametrize(
    ("redirection", "status", "errors"),
    [(">&-", 2, "standard output is closed"), ("--json >&-", 2, "is closed"), ("2>&-", 0, "")],
)
def test_closed_standard_stream_gives_no_traceback(environment, redirection, status, errors):
    command = f"{shlex.quote(sys.executable)} -m evocert prove --show '1<2' {redirection}"
    done = subprocess.run(command, shell=True, env=environment, capture_output=True, text=True)
    assert done.returncode == status and errors in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_cluster_that_closes_during_a_run_exits_with_status_2(environment, stop):
    options = {"env": environment, "text": True, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", CLUSTER], **options) as cluster:
        try:
            command = [sys.executable, "-c", CLUSTER_RUN, cluster.stdout.readline().strip()]
            with subprocess.Popen(command, stderr=subprocess.PIPE, **options) as run:
                try:
                    assert cluster.stdout.readline() == "busy\n"
                    cluster.send_signal(stop)
                    errors = run.communicate(timeout=60)[1]
                finally:
                    run.kill()
        finally:
            cluster.kill()
    assert run.returncode == 2, errors
    assert "closed or lost its workers" in errors and "Traceback" not in errors, errors
