"""What the benchmarks share."""

import json
import os
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Iterable, Sequence
from typing import Any


def parse_quick_flag(description: str | None) -> bool:
    parser = ArgumentParser(description=description)
    parser.add_argument("--quick", action="store_true", help="a smoke test")
    return bool(parser.parse_args().quick)


def time_command(*arguments: str) -> tuple[float, Any]:
    """The wall time of one evocert command in a new process, and the JSON that it prints."""
    command = [sys.executable, "-m", "evocert", *arguments, "--json"]
    one_core = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, check=True, env=one_core)
    return time.perf_counter() - start, json.loads(done.stdout)


def format_markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = (header, ["---"] * len(header), *rows)
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
