"""The settings that `verify` tries: one for each of Theorems 5 to 8."""

from typing import NamedTuple

from checks.diochnos.evolution.parameters import Bounds, Options, bounds
from checks.support.serialization import Json
from proofs.checker.claims import ClaimFile


class Setup(NamedTuple):
    name: str
    p: str
    eps: str
    short_target: int  # so short that length alone does not make a hypothesis accurate
    options: Options

    def compute_bounds(
        self, catalogue: ClaimFile, n: int, changes: Options | None = None
    ) -> Bounds:
        options: Options = {**self.options, **(changes or {}), "catalogue": catalogue}
        return bounds(n, self.p, self.eps, **options)

    def get_target_sizes(self, q: int) -> dict[str, int]:
        """A medium target just passes the frontier."""
        return {"short": self.short_target, "medium": q + 1, "long": q + 3}


HALF = Setup("p = 1/2", "1/2", "1/2", 2, {})
SETUPS = (
    Setup("p = 1/4", "1/4", "1/10", 2, {}),
    Setup("p = 1/3", "1/3", "1/10", 2, {}),
    HALF,
    Setup("uniform setup, p = 1/5", "1/5", "2/5", 1, {"algorithm": 3, "alpha": "1/5"}),
)


def get_baseline_parameters(catalogue: ClaimFile) -> Json:
    """The parameters that the baseline records."""
    found = {setup.name: setup.compute_bounds(catalogue, 100) for setup in SETUPS}
    found["every p, p = 2/5"] = bounds(100, "2/5", "1/10", algorithm="all-p")
    keys = ("n", "eps", "delta", "q", "t", "samples", "generations")
    return {name: {key: each.to_json()[key] for key in keys} for name, each in found.items()}
