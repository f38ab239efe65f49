"""`evocert experiment population` against the same experiment written plainly with DEAP.

Both make the paper's runs and as many controls, on one core, with the same measurements. The DEAP
version shares no code with evocert, so its results are also a second opinion on Figure 4.
"""

import random
import time
from collections import Counter
from collections.abc import Callable
from copy import deepcopy
from itertools import combinations
from math import log2
from operator import ne
from statistics import fmean, median
from typing import Any

from deap import base, creator
from scipy.stats import rankdata

import evocert
from benchmarks.measure import format_markdown_table, parse_quick_flag, time_command

TARGET, LETTERS, BLOCK, DEPTH, LIMIT = "ABCDE" * 5, "ABCDEFGH", 5, 3, 100
SIZE, SAMPLES, ALPHA, BETA = 100, 100, 0.02, 0.02

# An individual lists (letter, text) pairs: the axiom, which has no letter, then the rules.
Individual = list[tuple[str, str]]
creator.create("Distance", base.Fitness, weights=(-1.0,))
creator.create("Grammar", list, fitness=creator.Distance)


def expand(genotype: Individual) -> tuple[str, set[str]]:
    text, applied = genotype[0][1], set()
    for _ in range(DEPTH):
        for letter, side in genotype[1:]:
            if letter in text:
                applied.add(letter)
                text = text.replace(letter, side)[:LIMIT]
    return text, applied


def evaluate(genotype: Individual) -> tuple[int]:
    text = expand(genotype)[0]
    return (sum(map(ne, text, TARGET, strict=False)) + abs(len(text) - len(TARGET)),)


def substitute(genotype: Individual, rule: int, inverse: bool) -> None:
    old, new = genotype[rule][::-1] if inverse else genotype[rule]
    index = random.choice([i for i in range(len(genotype)) if i != rule])
    letter, text = genotype[index]
    starts = [start for start in range(len(text)) if text.startswith(old, start)]
    if starts and len(text) - len(old) + len(new) <= LIMIT:
        start = random.choice(starts)
        genotype[index] = letter, text[:start] + new + text[start + len(old) :]


def extract(genotype: Individual, index: int) -> None:
    letter, text = genotype[index]
    free = [x for x in LETTERS if not any(x in head + side for head, side in genotype)]
    if free and len(text) >= 2:
        size, new = random.randint(2, len(text)), random.choice(free)
        start = random.randint(0, len(text) - size)
        genotype[index] = letter, text[:start] + new + text[start + size :]
        genotype.append((new, text[start : start + size]))


def mutate(genotype: Individual, beta: float) -> tuple[Individual]:
    structures = len(genotype)
    for inverse in (False, True):
        for rule in range(1, structures):
            if random.random() < beta:
                substitute(genotype, rule, inverse)
    for index in range(structures):
        if random.random() < beta:
            extract(genotype, index)
    for rule in genotype[1:]:
        if random.random() < beta and rule[0] not in expand(genotype)[1]:
            genotype.remove(rule)
    for index, (letter, text) in enumerate(genotype):
        flipped = [
            random.choice(LETTERS.replace(x, "")) if random.random() < ALPHA else x for x in text
        ]
        genotype[index] = letter, "".join(flipped)
    return (genotype,)


def select(individuals: list[Any], count: int) -> list[Any]:
    ranks = rankdata([individual.fitness.wvalues[0] for individual in individuals])
    return random.choices(individuals, ranks.tolist(), k=count)


def compute_contrast(phenotypes: list[str]) -> float:
    columns, count = list(zip(*phenotypes, strict=True)), len(phenotypes)
    singles = [Counter(column) for column in columns]
    bits: dict[bool, list[float]] = {True: [], False: []}
    for i, j in combinations(range(len(TARGET)), 2):
        pairs = Counter(zip(columns[i], columns[j], strict=True)).items()
        terms = (n * log2(n * count / singles[i][a] / singles[j][b]) for (a, b), n in pairs)
        bits[(j - i) % BLOCK == 0].append(sum(terms) / count)
    return fmean(bits[True]) / fmean(bits[False])


def measure_population(toolbox: Any, parents: list[Individual], with_map: bool) -> list[float]:
    neutral, aligned, each = 0, [], SAMPLES if with_map else SAMPLES // 10
    for parent in parents:
        own = expand(parent)[0]
        for _ in range(each):
            text = expand(toolbox.mutate(toolbox.clone(parent))[0])[0]
            neutral += text == own
            if len(text) == len(TARGET):
                aligned.append(text)
    length = fmean(sum(len(text) for _, text in parent) for parent in parents)
    return [length, neutral / (each * SIZE), *([compute_contrast(aligned)] if with_map else [])]


def run_deap(beta: float, generations: int, clone: Callable[[Any], Any]) -> list[float]:
    """The last description length, neutrality and contrast."""
    toolbox = base.Toolbox()
    toolbox.register("clone", clone)
    toolbox.register("mutate", mutate, beta=beta)
    toolbox.register("evaluate", evaluate)
    toolbox.register("select", select)
    parents = [creator.Grammar([("", TARGET)]) for _ in range(SIZE)]
    log = [measure_population(toolbox, parents, False)]
    for generation in range(1, generations + 1):
        offspring = [toolbox.mutate(toolbox.clone(parent))[0] for parent in parents]
        for child in offspring:
            child.fitness.values = toolbox.evaluate(child)
        parents = toolbox.select(offspring, SIZE)
        if generation % (generations // 40) == 0:
            with_map = generation in (generations // 40, generations // 4, generations)
            log.append(measure_population(toolbox, parents, with_map))
    return log[-1]


def main() -> None:
    generations, runs, command_runs = (40, 2, 2) if parse_quick_flag(__doc__) else (2000, 3, 20)

    def run_evocert() -> list[float]:
        result = evocert.experiment("population", generations=generations, runs=runs, jobs=1)
        return [check.value for check in result.checks[:3]]

    def run_peer(clone: Callable[[Any], Any]) -> list[float]:
        random.seed(0)
        ends = [run_deap(beta, generations, clone) for beta in (BETA, 0) for _ in range(runs)]
        return [median(column) for column in zip(*ends[:runs], strict=True)]

    evocert.experiment("population", generations=1, runs=2, jobs=1)  # loads or compiles the sampler
    implementations: dict[str, Callable[[], list[float]]] = {
        "DEAP": lambda: run_peer(deepcopy),
        "DEAP, with a shallow copy in place of its clone": lambda: run_peer(creator.Grammar),
        "evocert": run_evocert,
    }
    rows = []
    for name, run_implementation in implementations.items():
        start = time.process_time()
        medians = run_implementation()
        rows.append((name, runs, time.process_time() - start, medians))
    flags = f"--generations {generations} --runs {command_runs} --jobs 1".split()
    seconds, printed = time_command("experiment", "population", *flags)
    medians = [check["value"] for check in printed["checks"][:3]]
    rows.append(("evocert, the whole command (wall time)", command_runs, seconds, medians))

    header = ("", "Runs + controls", "Seconds a run", "Speed", "Length", "Neutrality", "Contrast")
    each = [seconds / (2 * count) for _, count, seconds, _ in rows]
    lines = [
        (name, f"{n} + {n}", f"{one:.3g}", f"{each[0] / one:.1f}×", *(f"{x:.3g}" for x in medians))
        for (name, n, _, medians), one in zip(rows, each, strict=True)
    ]
    print(format_markdown_table(header, lines))


if __name__ == "__main__":
    main()
