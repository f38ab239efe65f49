"""Independent random streams that depend on a seed and an index, never on a worker."""

import numpy as np

from proofs.checker.errors import InputError


def create_generator(seed: int, *index: int) -> np.random.Generator:
    """The generator for one run, or one block of runs, of an experiment.

    The index is a spawn key: added to the seed or listed with it, two seeds would share streams.
    """
    if not 0 <= seed < 2**128:
        raise InputError(f"seed must be an integer from 0 to 2^128 - 1, got {seed}.")
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=index))
