"""`evocert run` beside the (1+1) EA in other libraries, in generations per second.

evocert makes 10,000 runs on one core, timed as one API call and as a whole command. The others are
timed in their loops alone. Set PEER_PYTHON to an interpreter that has more of them installed:

    pip install ioh moptipy nevergrad pymoo
"""

import json
import os
import subprocess
import sys
import time

import evocert
from benchmarks.measure import format_markdown_table, parse_quick_flag, time_command
from benchmarks.peers import optimisers

RUNS = 10_000
PROBLEMS = [f"{name}:{n}" for name in ("onemax", "leadingones", "jump") for n in (100, 1000)]


def measure_peers(problems: list[str], seconds: float) -> dict[str, dict[str, float]]:
    speeds = {}
    for python in dict.fromkeys([sys.executable, os.environ.get("PEER_PYTHON", sys.executable)]):
        command = [python, "-P", optimisers.__file__, str(seconds), *problems]
        speeds |= json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return speeds


def measure_row(problem: str, peers: dict[str, dict[str, float]]) -> list[str]:
    model, size = problem.split(":")
    setting = {"n": int(size)} | ({"k": optimisers.JUMP_WIDTH} if model == "jump" else {})
    start = time.process_time()
    result = evocert.run("standard-models", model=model, set=setting, runs=RUNS, jobs=1)
    call_seconds, generations = time.process_time() - start, result.first_hits.sum()
    flags = (f"--set={name}={value}" for name, value in setting.items())
    arguments = "standard-models", f"--model={model}", *flags, f"--runs={RUNS}", "--jobs=1"
    seconds = call_seconds, time_command("run", *arguments)[0]
    fastest = max(peers, key=lambda label: peers[label][problem])
    ratios = (
        " / ".join(f"{generations / each / peers[label][problem]:,.0f}" for each in seconds)
        for label in ("DEAP", "DEAP on lists", fastest)
    )
    times = " / ".join(f"{each:.3f}" for each in seconds)
    return [f"{model}, n = {size}", f"{generations:.2e}", times, *ratios, fastest]


def main() -> None:
    is_quick = parse_quick_flag(__doc__)
    problems = PROBLEMS[:1] if is_quick else PROBLEMS
    peers = measure_peers(problems, 0.1 if is_quick else 1)
    evocert.run("standard-models", model="onemax", set={"n": 2}, runs=1)  # loads the modules
    header = [
        "Model",
        "Generations",
        "Seconds, call / command",
        "Times DEAP",
        "Times DEAP on lists",
    ]
    rows = (measure_row(problem, peers) for problem in problems)
    print(format_markdown_table([*header, "Times the fastest", "Which is"], rows), end="\n\n")
    speeds = (
        [label, *(f"{x:.2e}" if x else "" for x in row.values())] for label, row in peers.items()
    )
    print(format_markdown_table(["Generations per second", *problems], speeds))


if __name__ == "__main__":
    main()
