"""The (1+1) EA on OneMax in DEAP. As a script, it prints hitting times as CSV.

python one_plus_one.py > runs.csv
evocert validate standard-models --model onemax --set n=30 --data runs.csv --budget 600
"""

import csv
import random
import sys

from deap import base, creator, tools

creator.create("MaxFitness", base.Fitness, weights=(1.0,))
creator.create("BitString", list, fitness=creator.MaxFitness)


def create_individual(bits):
    individual = creator.BitString(bits)
    individual.fitness.values = (sum(individual),)
    return individual


def run_generation(parent, rate):
    """Return the next parent."""
    (bits,) = tools.mutFlipBit(list(parent), indpb=rate)
    child = create_individual(bits)
    return child if child.fitness >= parent.fitness else parent


def measure_hitting_time(n, rate, budget):
    """Return the first generation at the optimum, or None if it is past `budget`."""
    parent = create_individual(random.choices((0, 1), k=n))
    for generation in range(budget + 1):
        if parent.fitness.values == (n,):
            return generation
        parent = run_generation(parent, rate)
    return None


def print_hitting_times(runs=1500):
    """A censored run has an empty cell."""
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["run", "generations"])
    writer.writerows((run, measure_hitting_time(30, 1 / 30, 600)) for run in range(runs))


if __name__ == "__main__":
    print_hitting_times()
