"""The three model-building algorithms of appendix A, which differ in how they find a network."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.random import Generator
lazy from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree
lazy from scipy.special import gammaln

from evolve.self_adaptation.information import (
    Floats,
    Symbols,
    compute_mutual_information,
    compute_pair_tables,
)
from evolve.self_adaptation.loop import Algorithm, Points, approach_parameters
from evolve.self_adaptation.models.network import (
    Network,
    Structure,
    encode_contexts,
    fit_network,
    normalize_rows,
)

type Evaluation = Callable[[Points], Floats]

_MIN_GAIN = 1e-9  # below this, a rise in the score is rounding


def build_dependency_tree(evaluate: Evaluation, offspring: int, rate: float) -> Algorithm[Floats]:
    """Baluja and Davies. The parameters are pair tables, which approach those of the evaluation."""

    def update(pairs: Floats, points: Points, weights: Floats, rng: Generator) -> Floats:
        return approach_parameters(
            pairs, compute_pair_tables(points, weights, pairs.shape[-1]), rate
        )

    return Algorithm(
        lambda pairs, rng: find_best_tree(pairs).sample(offspring, rng), evaluate, update
    )


def make_uniform_pairs(size: int, arity: int = 2) -> Floats:
    pairs = np.full((size, size, arity, arity), 1 / arity**2)
    pairs[range(size), range(size)] = np.eye(arity) / arity
    return pairs


def find_best_tree(pairs: Floats) -> Network:
    """The tree with the least KL(E || M) is the spanning tree with the most mutual information."""

    bits = compute_mutual_information(pairs)
    tree = minimum_spanning_tree(np.triu(bits.max() + 1 - bits, 1))  # a cost of 0 means no edge
    parents = breadth_first_order(tree, 0, directed=False)[1].tolist()
    below = [normalize_rows(pairs[parents[child], child]) for child in range(1, len(pairs))]
    root = normalize_rows(pairs[0, 0].sum(0, keepdims=True))
    return Network(((), *((parent,) for parent in parents[1:])), (root, *below))


def build_fda(
    evaluate: Evaluation, offspring: int, structure: Structure, elitists: int = 0
) -> Algorithm[Network]:
    """Muehlenbein, Mahnig and Rodriguez: new tables for a factorisation that is given."""
    return _build_refitting_algorithm(
        evaluate, offspring, lambda selected, arity: structure, elitists
    )


def build_boa(
    evaluate: Evaluation, offspring: int, max_parents: int, elitists: int = 0
) -> Algorithm[Network]:
    """Pelikan, Goldberg and Cantu-Paz: a new network for the points of positive quality."""

    def learn(selected: Symbols, arity: int) -> Structure:
        *_, structure = iter_greedy_structures(selected, max_parents, arity)
        return structure

    return _build_refitting_algorithm(evaluate, offspring, learn, elitists)


def _build_refitting_algorithm(
    evaluate: Evaluation, offspring: int, learn: Callable[[Symbols, int], Structure], elitists: int
) -> Algorithm[Network]:
    def update(model: Network, points: Points, weights: Floats, rng: Generator) -> Network:
        return fit_network(learn(points[weights > 0], model.arity), points, weights, model.arity)

    return Algorithm(lambda model, rng: model.sample(offspring, rng), evaluate, update, elitists)


def compute_dirichlet_score(structure: Structure, points: Symbols, arity: int = 2) -> float:
    """The logarithm of the Bayesian Dirichlet metric, with a prior count of 1 in each cell."""
    return sum(
        float(
            _score_extra_parents(points, child, parents, np.zeros((len(points), 1), int), arity)[0]
        )
        for child, parents in enumerate(structure)
    )


def iter_greedy_structures(
    points: Symbols, max_parents: int, arity: int = 2
) -> Iterator[Structure]:
    """From no edges, add the edge that raises the score most, while one does."""
    size = points.shape[1]
    parents: list[tuple[int, ...]] = [()] * size
    reaches = np.eye(size, dtype=bool)

    def compute_gains(child: int) -> Floats:
        if len(parents[child]) >= max_parents:
            return np.zeros(size)
        scores = _score_extra_parents(points, child, parents[child], candidates, arity)
        gains: Floats = scores[:-1] - scores[-1]
        gains[list(parents[child])] = 0
        return gains

    candidates = np.pad(points, ((0, 0), (0, 1)))  # a constant last column scores "no new parent"
    gains = np.array([compute_gains(child) for child in range(size)])
    while True:
        yield tuple(parents)
        gains[reaches] = 0  # an edge from a descendant would close a cycle
        child, parent = divmod(int(gains.argmax()), size)
        if gains[child, parent] < _MIN_GAIN:
            return
        parents[child] += (parent,)
        reaches |= np.outer(reaches[:, parent], reaches[child])
        gains[child] = compute_gains(child)


def _score_extra_parents(
    points: Symbols, child: int, parents: Sequence[int], extras: Symbols, arity: int
) -> Floats:
    """The child's term of the score, with each column of `extras` in turn as one more parent."""

    columns, cells = extras.shape[1], arity ** (len(parents) + 1)
    family = encode_contexts(points, (*parents, child), arity)
    index = (np.arange(columns) * arity + extras) * cells + family[:, None]
    counts = np.bincount(index.ravel(), None, columns * arity * cells).reshape(columns, -1, arity)
    rows = gammaln(arity) - gammaln(arity + counts.sum(2)) + gammaln(1 + counts).sum(2)
    scores: Floats = rows.sum(1)
    return scores
