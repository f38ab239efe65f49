"""The settings that the two runs of section V.2 share."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated, NamedTuple

from numpy.random import Generator

from checks.toussaint.settings import IntegerReader, RateReader, TextReader
from evolve.seeds import create_generator
from evolve.self_adaptation.grammar.genotype import Encoding, Genotype
from proofs.checker.errors import InputError

Alpha = Annotated[Fraction, RateReader("probability that a symbol flips")]
Beta = Annotated[Fraction, RateReader("probability of each of the variations (i) to (iv)")]
Depth = Annotated[int, IntegerReader("passes of the rules in an expansion", 1, 100)]
Generations = Annotated[int, IntegerReader("generations in a run", 1, 10**6)]
Runs = Annotated[int, IntegerReader("independent runs for each condition", 2, 200)]
Samples = Annotated[int, IntegerReader("offspring of each parent for one measurement", 1, 10**6)]

THRESHOLDS = (
    "The thresholds are ours. They were set for the median of 20 runs at the paper's settings, "
    "and are scaled to others, where a failed check means that the effect is weak or absent."
)


class RunSpec(NamedTuple):
    """One run. A control has beta = 0."""

    is_control: bool
    number: int

    def create_generator(self, seed: int) -> Generator:
        return create_generator(seed, int(self.is_control), self.number)


@dataclass(frozen=True)
class GrammarRun:
    target: Annotated[str, TextReader("the string to encode")] = "ABCDE" * 5
    alphabet: Annotated[str, TextReader("the target's letters, and spare ones for rules")] = (
        "ABCDEFGH"
    )
    block: Annotated[
        int, IntegerReader("length of a block; 0 takes the target's period", 0, 99)
    ] = 0
    alpha: Alpha = Fraction(1, 50)
    beta: Beta = Fraction(1, 50)
    gamma: Annotated[
        Fraction, RateReader("probability of an insertion, a duplication, a deletion")
    ] = Fraction(0)
    depth: Depth = 3
    generations: Generations = 2000
    samples: Samples = 100
    runs: Runs = 20

    def __post_init__(self) -> None:
        if not (self.alphabet.isascii() and self.alphabet.isalnum()):
            raise InputError("--alphabet may hold only the letters A-Z and a-z, and digits.")
        self.build_encoding().require_valid(Genotype(self.target))
        if not 2 <= self.period < len(self.target):
            raise InputError(
                "the target must repeat a block of two or more letters, as ABCABC does. "
                "For another, give a --block from 2 to one less than its length."
            )

    @property
    def period(self) -> int:
        target = self.target
        shifts = range(1, len(target) // 2 + 1)
        return self.block or next((k for k in shifts if target[k:] == target[:-k]), 0)

    def build_encoding(self, is_control: bool = False) -> Encoding:
        beta = Fraction(0) if is_control else self.beta
        return Encoding(self.alphabet, self.depth, self.alpha, beta, self.gamma)

    def list_times(self, count: int) -> list[int]:
        """Up to `count` evenly spaced generations, ending with the last."""
        return sorted({-(-self.generations * k // count) for k in range(1, count + 1)})

    def list_runs(self) -> list[RunSpec]:
        return [
            RunSpec(is_control, run) for is_control in (False, True) for run in range(self.runs)
        ]
