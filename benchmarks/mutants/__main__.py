"""Runs the checker's tests on each mutant, and lists the mutants that no test kills.

A mutant's code is swapped into a forked process, so no file changes. It runs only the tests that
reach its lines, quickest first, and stops at the first failure.
"""

import argparse
import gc
import os
import resource
import signal
import sys
import time
from collections import defaultdict
from pathlib import Path
from types import FrameType, FunctionType
from typing import Any

import pytest
from _pytest.runner import runtestprotocol

from benchmarks.measure import format_markdown_table
from benchmarks.mutants.operators import Mutant, iter_mutants

ROOT = Path(__file__).parents[2]
CHECKER = ROOT / "proofs" / "checker"
MODULES = (
    *("syntax", "lexer", "parser", "ambiguities", "definitions", "limits", "errors"),
    *("documents", "claims", "sequences", "distributions", "loader", "library"),
    *("polynomial", "normal_form", "signs", "semantics", "axioms", "rules", "certificate"),
)
FIXED_EXAMPLES = (
    "not test_damage and not true_at_a_point and not nothing_installed and not regenerates"
)
RUN_AT_IMPORT = ("memoize", "_list_signs", "_make_rule")  # before a mutant can be swapped in
CPU_SECONDS, MEMORY_BYTES = 6, 2 << 30  # a mutant that needs more counts as killed


def run_test(item: pytest.Item) -> bool:
    return not any(report.failed for report in runtestprotocol(item, log=False))


class MutationRunner:
    def __init__(self, modules: list[str]):
        self.modules = modules
        self.tests_by_line: dict[tuple[str, int], set[pytest.Item]] = defaultdict(set)
        self.test_seconds: dict[pytest.Item, float] = {}

    def record_coverage(self, item: pytest.Item) -> None:
        def record_line(frame: FrameType, event: str, arg: Any) -> Any:
            if frame.f_code.co_filename not in files:
                return None
            lines.add((frame.f_code.co_filename, frame.f_lineno))
            return record_line

        files = {str(CHECKER / f"{name}.py") for name in self.modules}
        lines: set[tuple[str, int]] = set()
        start = time.process_time()
        sys.settrace(record_line)
        passed = run_test(item)
        sys.settrace(None)
        if not passed:
            pytest.exit(f"{item.nodeid} fails without a mutant")
        self.test_seconds[item] = time.process_time() - start
        for line in lines:
            self.tests_by_line[line].add(item)

    def is_surviving(self, mutant: Mutant, function: FunctionType) -> bool:
        tests = set().union(*(self.tests_by_line[mutant.code.co_filename, n] for n in mutant.lines))
        tests = tests or set(self.test_seconds)  # tracing stops at a RecursionError
        if not os.fork():
            try:
                resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
                signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
                function.__code__ = mutant.code
                os._exit(not all(map(run_test, sorted(tests, key=self.test_seconds.__getitem__))))
            finally:
                os._exit(1)
        return os.wait()[1] == 0

    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> pytest.TestReport:
        """Without the traceback, which costs more than most tests."""
        outcome: Any = "failed" if call.excinfo else "passed"
        return pytest.TestReport(item.nodeid, item.location, {}, outcome, None, call.when)

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if session.testsfailed:
            pytest.exit("the tests cannot be collected")
        for item in session.items:
            self.record_coverage(item)
        all_functions = (x for x in gc.get_objects() if type(x) is FunctionType)
        functions = {(x.__code__.co_filename, x.__code__.co_qualname): x for x in all_functions}
        gc.freeze()
        rows = []
        for name in self.modules:
            path, survivor_count = CHECKER / f"{name}.py", 0
            mutants = [x for x in iter_mutants(path) if x.function not in RUN_AT_IMPORT]
            for mutant in mutants:
                if self.is_surviving(mutant, functions[str(path), mutant.function]):
                    survivor_count += 1
                    print(f"- {name}.py:{mutant.lines[0]} `{mutant.change}`", flush=True)
            rows.append((name, len(mutants), len(mutants) - survivor_count))
        print("\n" + format_markdown_table(("Module", "Mutants", "Killed"), rows))
        return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("modules", nargs="*", default=MODULES, help="modules of proofs.checker")
    options = ["-qq", "-s", "-p", "no:cacheprovider", "-k", FIXED_EXAMPLES]
    runner = MutationRunner(list(parser.parse_args().modules))
    return pytest.main([str(ROOT / "tests" / "proofs" / "checker"), *options], plugins=[runner])


if __name__ == "__main__":
    sys.exit(main())
