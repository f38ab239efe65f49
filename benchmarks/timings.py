"""The time and memory of each command and each entry of the API.

A command is cold with empty numba and matplotlib caches, and warm in the next process. A call is
cold as the first of a new interpreter, imports included, and warm when it is repeated there.
"""

import os
import shlex
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.measure import format_markdown_table, parse_quick_flag

SMALL = "--n 20 --p 1/3 --eps 1/10"
LARGE = "--n 10^9 --p 1/3 --eps 1e-6"
EASY = "--show 'p^k <= 1' --assume '0 < p < 1' --assume 'k >= 0' --real p --int k"
ONEMAX = "standard-models --model onemax"
PAPER = Path(__file__).parents[1] / "examples" / "paper" / "paper.tex"
# In order, since `check` replays what an earlier line wrote.
COMMANDS = (
    ("small", "--help"),
    ("small", f"prove {EASY}"),
    ("small", "prove diochnos-2021 --only lemma-9 --explain"),
    ("large", "prove 150.toml --out 150"),
    ("ten times", "prove 1500.toml --out 1500"),
    ("large", "check 150.toml 150"),
    ("ten times", "check 1500.toml 1500"),
    ("large", "verify"),
    ("large", "check diochnos-2021 reports"),
    ("small", f"export coq {EASY} --out coq"),
    ("small", f"export latex {EASY} --out tex"),
    ("large", "export smt2 diochnos-2021 --out paper"),
    ("ten times", "export smt2 1500.toml --out smt2"),
    ("small", "explore --show '2^n >= n^2' --int n --over n=0..inf"),
    ("large", "explore diochnos-2021 --only lemma-7 --over p=0..1/2 --set q=3"),
    ("small", f"bounds {SMALL}"),
    ("large", f"bounds {LARGE}"),
    ("small", f"exact {SMALL} --target-size 3"),
    ("large", f"exact {LARGE} --target-size 9"),
    ("small", f"run {SMALL} --target-size 3 --runs 100"),
    ("large", f"run {SMALL} --target-size 3 --runs 10^5"),
    ("ten times", f"run {SMALL} --target-size 3 --runs 10^6"),
    ("small", f"exact {ONEMAX} --set n=100"),
    ("large", f"exact {ONEMAX} --set n=10000"),
    ("small", f"run {ONEMAX} --set n=100 --runs 100"),
    ("large", f"run {ONEMAX} --set n=1000 --runs 10^4"),
    ("small", f"bounds {ONEMAX}"),
    ("small", f"scan {PAPER}"),
    ("small", f"prove {PAPER}"),
    ("small", "enumerate --n 5 --p 1/3"),
    ("large", "enumerate --n 10 --p 1/3"),
    ("small", "experiment paradigm"),
    ("small", f"compare {SMALL} --target-size 3"),
    ("small", "stress --p 2/5 --depth 3"),
)
CODING = "flips('1/10'), lambda word: word.count('1')"
GRAMMAR = "'ABAB', lambda word, rng: ''.join(rng.permutation(list(word))), lambda word: word[0]"
LAW = "lifted_kernel('0101', flips('1/10'), str)"
DRAWS = "words(4) * 50"
CHAIN = "Chain(range(100), [{i + 1: 1} for i in range(99)] + [{}], frozenset([99]))"
# An entry that is a command's whole work, and has no line here, costs what the command does.
CALLS = (
    "prove('p^k <= 1', assume=['0 < p < 1', 'k >= 0'], reals='p', ints='k')",
    "load('diochnos-2021')",
    "export('smt2', 'x^2 >= 0', reals='x', out='api')",
    "explore('x^2 <= 2', reals='x', over='x=0..9')",
    "theorems(), errata()",
    "bounds(20, '1/3', '1/10')",
    "exact(20, '1/3', '1/10', 3)",
    "run(20, '1/3', '1/10', 3, runs=100)",
    "enumerate_pairs(5, '1/3')",
    "experiment('paradigm')",
    "compare(20, '1/3', '1/10', 3)",
    "stress('2/5', depth=3)",
    "optimise('onemax', 30, runs=10)",
    f"hitting_times({CHAIN})",
    f"reach_probabilities({CHAIN})",
    f"within_probability({CHAIN}, 0, 100)",
    f"self_adaptability(words(6), {CODING})",
    f"neutral_degree('010101', {CODING})",
    f"neutral_networks(words(6), {CODING})",
    f"pleiotropy({LAW})",
    f"functional_complexes({LAW})",
    f"sample_neutral_degree({GRAMMAR})",
    f"sample_neutral_network({GRAMMAR}, walks=40, steps=50)",
    f"sample_pleiotropy({DRAWS})",
    f"sample_functional_complexes({DRAWS}, 0.1)",
)
TWICE = """
import sys, time, evocert
class Names(dict):
    def __missing__(self, name):
        if name not in evocert.__all__:
            raise KeyError(name)
        return getattr(evocert, name)
for _ in range(2):
    start = time.perf_counter()
    eval(sys.argv[1], {}, Names())
    print(time.perf_counter() - start)
"""
# Variables, assumptions, what is shown and the verdict; c differs from claim to claim.
FAMILIES = (
    ('int = "k"\nreal = "p"', "0 < p <= 1/{c} and k >= 1", "p^k <= 1/{c}", "proved"),
    ('real = "x"', "x > 0", "log({c}*x) <= {c}*x - 1", "proved"),
    ('real = ["x", "y"]', "x > 0 and y > 0", "x^2 + {c}^2*y^2 >= 2*{c}*x*y", "proved"),
    ('int = "n"', "n >= {c}", "ceil(n/{c}) <= 2*n/{c}", "proved"),
    ('int = "n"', "n >= 1", "n^2 <= {c}*n", "refuted"),
)


class Usage(NamedTuple):
    wall: float
    cpu: float
    megabytes: float  # of the largest process
    output: str


def generate_claim_file(count: int) -> str:
    claim = '[[claim]]\nid = "claim-{{c}}"\n{}\nassume = "{}"\nshow = "{}"\nexpect = "{}"\n'
    return "\n".join(claim.format(*FAMILIES[c % 5]).format(c=c) for c in range(2, count + 2))


def measure_process(arguments: list[str], directory: Path, caches: str) -> Usage:
    variables = dict.fromkeys(("NUMBA_CACHE_DIR", "MPLCONFIGDIR"), str(directory / caches))
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *arguments],
        cwd=directory,
        env=os.environ | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{shlex.join(arguments)} failed:\n{output}")
    cpu = usage.ru_utime + usage.ru_stime
    return Usage(time.perf_counter() - start, cpu, usage.ru_maxrss / 1024, output)


def format_row(
    entry: str, size: str, cold: float, warm: float | None, usage: Usage
) -> tuple[str, ...]:
    times = ("" if x is None else f"{x:.2f}" if x >= 0.01 else f"{x:.1g}" for x in (cold, warm))
    return f"`{entry}`", size, *times, f"{usage.cpu:.2f}", f"{usage.megabytes:.0f}"


def measure_command(size: str, line: str, directory: Path, caches: str) -> tuple[str, ...]:
    arguments = ["-m", "evocert", *shlex.split(line)]
    cold = measure_process(arguments, directory, caches)
    # A slow command that has filled no cache would take the same time again.
    needs_warm_run = cold.wall < 2 or any((directory / caches).rglob("*.nbi"))
    warm = measure_process(arguments, directory, caches).wall if needs_warm_run else None
    return format_row(f"evocert {line}", size, cold.wall, warm, cold)


def measure_call(call: str, directory: Path) -> tuple[str, ...]:
    usage = measure_process(["-c", TWICE, call], directory, "calls")
    cold, warm = map(float, usage.output.split()[-2:])
    name = call.replace(CHAIN, "100 states").replace(GRAMMAR, "…").replace(CODING, "…")
    return format_row(name, "small", cold, warm, usage)


def main() -> None:
    commands, calls = (COMMANDS[:2], CALLS[:2]) if parse_quick_flag(__doc__) else (COMMANDS, CALLS)
    with TemporaryDirectory() as name:
        directory = Path(name)
        for count in (150, 1500):
            (directory / f"{count}.toml").write_text(generate_claim_file(count))
        rows = [measure_command(*x, directory, f"caches-{i}") for i, x in enumerate(commands)]
        rows += [measure_call(call, directory) for call in calls]
    print(
        format_markdown_table(("Entry", "Input", "Cold, s", "Warm, s", "CPU, s", "Peak MB"), rows)
    )


if __name__ == "__main__":
    main()
