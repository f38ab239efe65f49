"""The base density of Definition 3: genes that mutate independently."""

from collections.abc import Callable
from fractions import Fraction
from itertools import product
from operator import ne

from evolve.self_adaptation.coding.space import MAX_GENOTYPES
from evolve.self_adaptation.densities import Density, Weight, read_probability
from proofs.checker.errors import InputError
from proofs.numeric.inputs import read_integer


def words(length: int, alphabet: str = "01") -> list[str]:
    """Every string of this length."""
    length = read_integer(length, "length")
    if len(alphabet) ** min(length, 64) > MAX_GENOTYPES:
        raise InputError(
            f"cannot list the words of length {length}: the limit is {MAX_GENOTYPES:,} words."
        )
    return ["".join(letters) for letters in product(alphabet, repeat=length)]


def flips(rate: Weight, alphabet: str = "01") -> Callable[[str], Density[str]]:
    """The kernel in which each symbol, with probability `rate`, becomes a uniform other letter."""
    probability = read_probability(rate, "the rate")
    require_alphabet(alphabet)
    each = probability / (len(alphabet) - 1)

    def kernel(word: str) -> Density[str]:
        if not isinstance(word, str) or not set(word) <= set(alphabet):
            raise InputError(f"the genotype {word!r} is not a string of the letters {alphabet}.")
        size = len(word)
        weights: list[Fraction] = [
            each**k * (1 - probability) ** (size - k) for k in range(size + 1)
        ]
        weighted = (
            (other, weights[sum(map(ne, word, other, strict=False))])
            for other in words(size, alphabet)
        )
        return {other: weight for other, weight in weighted if weight}

    return kernel


def require_alphabet(alphabet: str) -> None:
    if len(set(alphabet)) != len(alphabet) or len(alphabet) < 2:
        raise InputError(f"an alphabet needs two or more letters, none twice, not {alphabet!r}.")
