"""The part of `verify` that compares runs and exact chains with the certified bounds."""

from dataclasses import dataclass

from checks.support.serialization import Check, Json, dataclass_to_json
from proofs.checker.claims import ClaimFile
lazy from checks.diochnos.evolution.convergence import chains, setups, simulations


@dataclass(frozen=True)
class Convergence:
    checks: tuple[Check, ...]
    runs: tuple[Json, ...]
    scaling: tuple[Json, ...]
    bounds: Json

    @property
    def ok(self) -> bool:
        return all(check.ok for check in self.checks)

    def to_json(self) -> Json:
        return {"ok": self.ok} | dataclass_to_json(self)


def verify_convergence(catalogue: ClaimFile) -> Convergence:
    """Deterministic, in one process. Every parameter comes from the catalogue's definitions."""
    samples = simulations.collect_reference_samples(catalogue)
    control, control_check = simulations.run_tolerance_control(catalogue)
    checks = (
        *(sample.evaluate_check() for sample in samples),
        control_check,
        *simulations.check_simulator_against_chain(catalogue),
        *chains.check_worst_case_bounds(catalogue),
        *chains.check_all_p_theorem(),
    )
    rows = tuple(sample.to_json() for sample in (*samples, control))
    return Convergence(
        checks, rows, chains.compute_scaling(catalogue), setups.get_baseline_parameters(catalogue)
    )
