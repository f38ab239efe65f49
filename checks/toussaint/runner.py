"""Run one experiment, all of them, or just their exact checks."""

import time
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Literal, overload

from checks.toussaint.definition import RunContext
from checks.toussaint.output.directory import lock_output_directory, save_results
from checks.toussaint.paper import load_experiments
from checks.toussaint.results import ExactChecks, Listing, Result, Results, prefix_check_names
from checks.toussaint.settings import IntegerReader, get_declared_settings, read_settings
from proofs.checker.errors import InputError

_SEED = IntegerReader("fixes every random result", 0, 2**128 - 1)


@overload
def experiment(name: None = None) -> Listing: ...
@overload
def experiment(name: Literal["all"], out: str | Path | None = None, **settings: Any) -> Results: ...
@overload
def experiment(name: str, out: str | Path | None = None, **settings: Any) -> Result: ...


def experiment(
    name: str | None = None,
    out: str | Path | None = None,
    *,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    **settings: Any,
) -> Listing | Result | Results:
    """Run an experiment of Toussaint (2001), or "all". With no name, list them and their settings.

    With `out`, write each one's page, figure, data and checks to that directory. Under "all", a
    setting goes to every experiment that has it.
    """
    if name is None:
        if out is not None or settings:
            raise InputError(
                f"name the experiment to run: {', '.join(load_experiments())}, or all."
            )
        return Listing(load_experiments())
    chosen, seed = _read_settings(name, settings), _SEED.read(seed, "--seed")
    stems = [*chosen, "index"] if name == "all" else [name]
    with nullcontext() if out is None else lock_output_directory(out, stems) as stage:
        results = Results(
            [_run_experiment(RunContext(x, seed, jobs, scheduler), chosen[x]) for x in chosen]
        )
        if stage is not None:
            save_results(results, stage, index=name == "all")
    return results if name == "all" else results[name]


def verify_exact() -> ExactChecks:
    """The checks that need no sampling, for `verify`."""
    known = load_experiments().items()
    return ExactChecks(
        [check for name, entry in known for check in prefix_check_names(name, entry.exact())]
    )


def _read_settings(name: str, given: Mapping[str, object]) -> dict[str, Any]:
    """The settings of each experiment to run. All are read before any work starts."""
    known = load_experiments()
    if name != "all" and name not in known:
        raise InputError(f"there is no experiment `{name}`. Use {', '.join(known)}, or all.")
    kinds = {x: entry.settings for x, entry in known.items() if name in (x, "all")}
    flags = dict.fromkeys(
        f"--{flag}" for kind in kinds.values() for flag in get_declared_settings(kind)
    )
    for flag in given:
        if f"--{flag}" not in flags:
            raise InputError(f"`{name}` has no setting --{flag}. It has {', '.join(flags)}.")
    return {x: read_settings(kind, given) for x, kind in kinds.items()}


def _run_experiment(context: RunContext, settings: Any) -> Result:
    entry, start = load_experiments()[context.name], time.monotonic()
    findings = entry.run(settings, context)
    checks = [*findings.checks, *entry.exact()]
    return Result(
        context.name, entry, settings, context.seed, findings, checks, time.monotonic() - start
    )
