"""No proved theorem about a small random model contradicts a chain on all its bit strings."""

import json
import math
from contextlib import suppress
from fractions import Fraction
from random import Random

import numpy as np

from proofs.checker.claims import read_claim
from proofs.checker.models import read_model
from proofs.checker.theorems import check_theorem
from proofs.search.budget import Budget, BudgetExhaustedError
from proofs.theorems.search import TheoremSearch
from tests.evolve.algorithms.brute_force import solve_brute_force

FACTORS = (0.5, 0.8, 0.97, 1.03, 1.5, 3, 8)


def draw_model(random):
    n = random.randint(1, 4)
    a, b = random.randint(0, n), random.randint(-2, 4)
    fitnesses = ["x", "x", "2*x", f"if(x == {a}, {b}, x)", f"abs(x - {a})", f"min(x, {a})", "0"]
    table = {
        random.choice(["blocks", "blocks", "prefix"]): {"x": n},
        "fitness": random.choice(fitnesses),
        "goal": random.choice(
            [f"x == {n}", f"x == {n}", f"x >= {max(a, 1)}", f"x == 0 or x == {n}"]
        ),
    }
    if "blocks" in table and random.random() < 0.2:
        table |= {"blocks": {"x": 2, "y": 1}, "goal": "x + y == 3"}
        table["fitness"] = random.choice(["x + y", "2*x + y", "x + 3*y", "x*y"])
    options = [
        (0.3, {"mutation": "one-bit"}),
        (0.2, {"offspring": 2}),
        (0.2, {"neutral": random.choice(["0", "1/2"])}),
        (0.2, {"tolerance": random.choice(["1/2", "1"])}),
        (0.2, {"error": random.choice(["1/4", "1/2", "1"])}),
        (0.1, {"feasible": f"x != {a} or x == 0"}),
    ]
    for probability, entries in options:
        table |= entries if random.random() < probability else {}
    if "mutation" not in table and random.random() < 0.4:
        table["rate"] = random.choice(["1/5", "1/2", "3/4"])
    return read_model("random", table)


def draw_theorem(random, model):
    """A theorem near the truth, and whether the brute-force chain confirms it."""
    chain = solve_brute_force(model, {})
    start = random.choice([None, *(x[0] for x in chain.counts)][: random.choice([1, 99])])
    rows = [i for i, counts in enumerate(chain.counts) if start in (None, counts[0])]
    horizon, factor = random.choice([1, 3, 10, 40]), random.choice(FACTORS)
    kind = random.choice(["E(T) <=", "E(T) <=", "E(T) >=", "tail <=", "tail >=", "state >="])
    is_upper = kind.endswith("<=")
    sign = 1 if is_upper else -1
    if kind.startswith("E"):
        quantity, values = "E(T)", chain.solve_means(sign)
    elif kind.startswith("tail"):
        quantity, values = f"Pr(T > {horizon})", chain.solve_tails(horizon, sign)
    else:
        quantity = f"Pr({model.table['goal']}, {horizon})"
        values = chain.solve_probabilities(chain.is_goal, horizon)
    truth = (np.max if is_upper else np.min)(values[rows])
    limit = (truth if math.isfinite(truth) else 1000) * factor**sign
    limit = Fraction(limit).limit_denominator(1000)
    table = {"model": "random", "show": f"{quantity} {kind[-2:]} {limit}"}
    table["assume"] = [] if start is None else [f"x == {start}"]
    return read_claim(table, {}, {"random": model}), sign * (truth - limit) <= 1e-9


def count_outcomes(seeds):
    """The numbers of proved theorems and of false ones."""
    proved_count = false_count = 0
    for seed in seeds:
        random = Random(seed)
        try:
            claim, is_true = draw_theorem(random, draw_model(random))
        except AssertionError:  # the reference's policy iteration can cycle at infinite means
            continue
        false_count += not is_true
        with suppress(BudgetExhaustedError):
            if theorem := TheoremSearch(claim, {}, Budget(8000)).find_proof():
                check_theorem(claim, json.loads(json.dumps(theorem)), {})
                assert is_true, (seed, claim.model.table, claim.assume_text, claim.show_text)
                proved_count += 1
    return proved_count, false_count


def test_no_proved_theorem_contradicts_brute_force():
    proved_count, false_count = count_outcomes(range(8, 16))
    assert proved_count >= 1 and false_count >= 3
