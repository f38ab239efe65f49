"""The (1+1) EA on OneMax, three ways: a proved bound, the exact mean, and simulated runs."""

import sys
from pathlib import Path

import evocert

CLAIMS = Path(__file__).with_name("claims.toml")
SIZES = (10, 100, 1000)
RUN_COUNT = 1000
STANDARD_ERRORS = 4


def compare_at_size(n: int) -> bool:
    setting = {"n": n, "x": 0}
    bound = evocert.evaluate("bound(n)", include=CLAIMS, n=n)
    mean = evocert.exact(CLAIMS, set=setting).expected_generations
    runs = evocert.run(CLAIMS, set=setting, runs=RUN_COUNT, seed=n, jobs=1).to_json()
    estimate, error = runs["mean_generations"], runs["stderr_generations"]
    is_within_bound = mean.upper <= bound.lower
    runs_agree = abs(estimate - float(mean)) <= STANDARD_ERRORS * error
    print(
        f"n = {n:4}: the exact mean {float(mean):7.1f} is "
        f"{'within' if is_within_bound else 'ABOVE'} the bound {float(bound):7.1f}, and "
        f"{'near' if runs_agree else 'FAR FROM'} {estimate:7.1f} +- {error:.1f} from the runs"
    )
    return is_within_bound and runs_agree


def main() -> int:
    proofs = evocert.prove(CLAIMS)
    print(proofs, end="\n\n")
    agreements = [compare_at_size(n) for n in SIZES]
    return 0 if proofs.ok and all(agreements) else 1


if __name__ == "__main__":
    sys.exit(main())
