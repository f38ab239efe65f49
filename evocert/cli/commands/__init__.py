"""One module per command, imported only when that command is used.

A module has `add_arguments(parser)` and `run(args) -> int`. Its docstring, which ends in an
example, is its `--help`. Every command takes `--json`; the table names its other shared flags.
"""

_RANDOM = ("seed", "jobs", "scheduler")

COMMANDS: dict[str, tuple[str, tuple[str, ...]]] = {
    "verify": ("certify the paper three ways, and write the report", ("jobs",)),
    "prove": ("prove or refute claims", ("jobs",)),
    "scan": ("list the relations of a LaTeX paper, and propose comments that mark them", ()),
    "check": ("replay certificates, with no search and no solver", ()),
    "explore": ("map where a claim holds as one variable ranges", ("jobs",)),
    "export": ("write claims for Coq, an SMT solver or LaTeX", ("jobs",)),
    "bounds": ("derive a model's runtime bound, or show certified parameters", ()),
    "exact": ("compute hitting times from the exact Markov chain", ()),
    "run": ("run a model or an algorithm many times", _RANDOM),
    "validate": ("test your program's hitting times against a model", ()),
    "enumerate": ("check every target against every hypothesis, from truth tables", ()),
    "experiment": ("reproduce an experiment on self-adaptive exploration", _RANDOM),
    "compare": ("compare algorithms on the same problem", _RANDOM),
    "stress": ("look for the settings where a guarantee breaks", _RANDOM),
}
