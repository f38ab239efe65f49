"""Section V.1: two genotypes of one phenotype that explore differently. And the grammar itself."""

from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import combinations, product
from typing import Annotated

lazy from matplotlib.figure import Figure

from checks.support.serialization import Check
from checks.toussaint.definition import (
    Experiment,
    ExperimentOutput,
    RunContext,
    Table,
    check_digits,
    check_equal,
    make_control,
)
from checks.toussaint.settings import RateReader
from checks.toussaint.shared.plotting import draw_bars, draw_information_maps
from evolve.self_adaptation.coding.adaptability import (
    Adaptability,
    lifted_kernel,
    self_adaptability,
)
from evolve.self_adaptation.coding.genes import flips, words
from evolve.self_adaptation.coding.structure import enclose_information, pleiotropy
from evolve.self_adaptation.densities import Density, compute_total_variation, push_forward
from evolve.self_adaptation.grammar import variations
from evolve.self_adaptation.grammar.flip_kernel import FlipKernel
from evolve.self_adaptation.grammar.genotype import Encoding, Genotype

ENCODING = Encoding("01xy", depth=1)
A, B = (Genotype(axiom, (("x", "01"),)) for axiom in ("01x", "xx"))


@dataclass(frozen=True)
class Settings:
    rate: Annotated[Fraction, RateReader("probability that a gene flips", "1e-6", "0.999")] = (
        Fraction(1, 10)
    )


def run_experiment(settings: Settings, context: RunContext) -> ExperimentOutput:
    a, b = _compute_kernels(settings.rate)
    distance, mutants = (
        compute_total_variation(a, b),
        sorted(a | b, key=lambda x: (x != "0101", x in b, x)),
    )
    only_a, only_b = _format_support_difference(a, b), _format_support_difference(b, a)
    return ExperimentOutput(
        summary=f"Both genotypes give 0101. Only a reaches {only_a}, and only b reaches "
        f"{only_b}, so the difference is topological. The total variation between their "
        f"kernels is {distance}. Positions 1 and 3 share {pleiotropy(b)[0][2]:.3g} bits under b, "
        "and none under a.",
        checks=[
            _check_adaptable("a and b", _decide_adaptability([A, B], settings.rate)),
            check_equal(
                "their total variation is the probability that anything mutates",
                distance,
                1 - (1 - settings.rate) ** 2,
            ),
            make_control(
                _check_adaptable(
                    "a with spare rules that never apply", _decide_with_unused_rules(settings.rate)
                )
            ),
        ],
        tables={
            "": Table(
                ("phenotype", "from_a", "from_b"),
                [(x, float(a.get(x, 0)), float(b.get(x, 0))) for x in mutants],
            )
        },
        draw=partial(_draw_figure, mutants=mutants, a=a, b=b),
        caption=f"Each symbol of the rule's right-hand side flips with probability {settings.rate}"
        ". Left: the exact law of an offspring's phenotype. Right: which positions vary together.",
    )


def run_exact_checks() -> list[Check]:
    a, b = _compute_kernels(Fraction(1, 10))
    weights = [Fraction(hundredths, 100) for hundredths in (81, 9, 9, 1)]
    forwards, backwards = variations.apply_rule(ENCODING, A, 0), variations.apply_inverse
    return [
        check_equal(
            "the probabilities of 0101, 0111, 0100, 0110 from a = (01x; x→01)",
            [a.get(x) for x in ("0101", "0111", "0100", "0110")],
            weights,
        ),
        check_equal(
            "the probabilities of 0101, 1111, 0000, 1010 from b = (xx; x→01)",
            [b.get(x) for x in ("0101", "1111", "0000", "1010")],
            weights,
        ),
        check_equal(
            "the total variation between a and b at a rate of 1/10",
            compute_total_variation(a, b),
            Fraction(19, 100),
        ),
        check_equal("bits that positions 1 and 3 share under a", pleiotropy(a)[0][2], 0),
        check_digits("bits that positions 1 and 3 share under b", pleiotropy(b)[0][2], "0.468996"),
        check_equal(
            "slip S3: applying the rule takes a's axiom to",
            _get_only_outcome(forwards).axiom,
            "0101",
        ),
        check_equal(
            "slip S3: applying it inversely takes a to b",
            str(_get_only_outcome(backwards(ENCODING, A, 0))),
            str(B),
        ),
        *_check_compact_genotype(),
        *_check_variations(),
    ]


def _mutate_rule(rate: Fraction, genotype: Genotype) -> Density[Genotype]:
    return push_forward(flips(rate)(genotype.structures[1]), partial(genotype.with_structure, 1))


def _compute_kernels(rate: Fraction) -> list[Density[str]]:
    return [lifted_kernel(g, partial(_mutate_rule, rate), ENCODING.phenotype) for g in (A, B)]


def _decide_adaptability(genotypes: list[Genotype], rate: Fraction) -> Adaptability[Genotype, str]:
    space = [g.with_structure(1, side) for g in genotypes for side in words(2)]
    return self_adaptability(space, partial(_mutate_rule, rate), ENCODING.phenotype)


def _decide_with_unused_rules(rate: Fraction) -> Adaptability[Genotype, str]:
    return _decide_adaptability(
        [Genotype(A.axiom, (*A.rules, ("y", side))) for side in words(2)], rate
    )


def _check_adaptable(subject: str, answer: Adaptability[Genotype, str]) -> Check:
    found = answer.witnesses.get("0101")
    return Check(
        f"Definition 4 finds a topological difference at 0101 for {subject}",
        found is not None and found.topological,
        answer.scope["0101"],
        "different kernels",
    )


def _check_compact_genotype() -> list[Check]:
    """The shortest code of the target of section V.2, under flips alone."""
    target, encoding, keep = "ABCDE" * 5, Encoding(alpha=Fraction(1, 50)), Fraction(49, 50)
    compact = Genotype("GGGGG", (("G", "ABCDE"),))
    kernel, bare = FlipKernel(encoding, compact), FlipKernel(encoding, Genotype(target))
    pairs = list(combinations(range(25), 2))
    given = {(i, j): enclose_information(kernel.compute_joint(i, j, 25)) for i, j in pairs}
    aligned = [(i, j) for i, j in pairs if (j - i) % 5 == 0]
    laws = {
        f"the neutral degree of {compact} is 0.98^10": (
            kernel.compute_probability(target),
            keep**10,
        ),
        "the neutral degree of the bare target is 0.98^25": (
            bare.compute_probability(target),
            keep**25,
        ),
        "the length stays 25 with probability 0.98^5 (349/350)^5": (
            kernel.compute_length_density()[25],
            (keep * Fraction(349, 350)) ** 5,
        ),
    }
    return [
        *(Check(name, value == law, float(value)) for name, (value, law) in laws.items()),
        Check(
            "given length 25, just the positions 5k apart are dependent",
            [pair for pair in pairs if not given[pair].is_zero()] == aligned,
            len(aligned),
            f"of {len(pairs)} pairs",
        ),
        check_digits(
            "bits that each such pair shares", min(float(given[x]) for x in aligned), "0.169810"
        ),
        check_digits(
            "over all lengths, bits that 1 and 6 share",
            enclose_information(kernel.compute_joint(0, 5)),
            "0.205325",
        ),
        check_digits(
            "over all lengths, bits that 1 and 2 share",
            enclose_information(kernel.compute_joint(0, 1)),
            "0.065977",
        ),
    ]


def _check_variations() -> list[Check]:
    deep, rule = Encoding(depth=3), ("F", "AF")
    short, longer = Genotype("F", (rule,)), Genotype("AF", (rule,))
    whole, split = Genotype("FA", (rule,)), Genotype("G", (rule, ("G", "FA")))
    extracted = variations.extract_rule(deep, whole, 0).keys() & {split}
    texts = [*words(1, "AFG"), *words(2, "AFG")]
    small = [Genotype(x, (("F", y), ("G", z))) for x, y, z in product(texts, repeat=3)]
    deletions = [
        (g, _get_only_outcome(variations.delete_rule(deep, g, k))) for g in small for k in (0, 1)
    ]
    return [
        Check(
            "variation (iv) never changes the phenotype",
            all(deep.phenotype(before) == deep.phenotype(after) for before, after in deletions),
            sum(before != after for before, after in deletions),
            f"deletions among {len(small):,} genotypes",
        ),
        Check(
            f"variation (i) takes {short} to {longer}, and (ii) undoes it",
            longer in variations.apply_rule(deep, short, 0)
            and short in variations.apply_inverse(deep, longer, 0),
        ),
        check_equal(
            "slip S7: variations (i) and (ii) can change the phenotype",
            [deep.phenotype(short), deep.phenotype(longer)],
            ["AAAF", "AAAAF"],
        ),
        check_equal(
            "slip S7: variation (iii) can change the phenotype",
            [deep.phenotype(g) for g in (whole, *extracted)],
            ["AAAFA", "AAFA"],
        ),
    ]


def _get_only_outcome(law: Density[Genotype]) -> Genotype:
    (genotype,) = law
    return genotype


def _format_support_difference(kernel: Density[str], other: Density[str]) -> str:
    return ", ".join(sorted(kernel.keys() - other.keys()))


def _draw_figure(figure: Figure, mutants: list[str], a: Density[str], b: Density[str]) -> None:
    figure.set_size_inches(9.6, 3.8)
    left, *maps = figure.subplots(1, 3, width_ratios=(2.9, 1, 1))
    named = {f"a = {A}": a, f"b = {B}": b}
    draw_bars(
        left, mutants, {name: [law.get(x, 0) for x in mutants] for name, law in named.items()}
    )
    left.set(title="Offspring of two genotypes of 0101", xlabel="phenotype", ylabel="probability")
    left.legend()
    draw_information_maps(maps, {name: pleiotropy(law) for name, law in named.items()})


_GRAMMAR_READINGS = (
    "A genotype is an axiom and an ordered list of rules. A structure is the axiom or a "
    "right-hand side.",
    "Expansion makes m passes. A pass takes the rules in order, and each replaces all occurrences "
    "of its letter. Strings are cut at 100 symbols. Letters left over stay in the phenotype.",
    "An offspring undergoes variations (i), (ii), (iii) and (iv), then flips. The paper gives no "
    "gamma, so by default nothing is inserted, duplicated or deleted.",
    "In (i) and (ii) each rule, with probability beta, picks a uniform structure other than its "
    "own, and replaces one uniform occurrence of its letter or of its right-hand side.",
    "In (iii) each structure, with probability beta, gives up a part of uniform length from 2 up "
    "to a new last rule, whose letter occurs nowhere else. With no such letter, nothing happens.",
    "In (iv) each rule, with probability beta, is deleted if the expansion never applies it.",
    "A flip turns a symbol into one of the other letters, uniformly. Left-hand sides never mutate.",
)

EXPERIMENT = Experiment(
    index=1,
    title="One phenotype, two ways to explore",
    source="Section V.1",
    paper_says="The genotypes a = (01x; x→01) and b = (xx; x→01) both give 0101. Likely mutants of "
    "a are 0111, 0100 and 0110, and those of b are 1111, 0000 and 1010. The difference is "
    "topological, and a neutral variation leads from one to the other.",
    settings=Settings,
    run=run_experiment,
    exact=run_exact_checks,
    readings=(
        "In section V.1 the depth is 1, and only the two symbols of the right-hand side mutate.",
        *_GRAMMAR_READINGS,
    ),
    slips=(
        "S1. Section V announces five kinds of variation and lists four.",
        "S3. Section V.1 has the directions reversed. Applying x→01 to a's axiom gives 0101, not "
        "xx. It is the inverse application that leads from a to b.",
        "S7, a caveat that the paper states without an example. Variations (i) to (iii) need not "
        "be neutral. At depth 3, (F; F→AF) gives AAAF and (AF; F→AF) gives AAAAF; (FA; F→AF) "
        "gives AAAFA and (G; F→AF, G→FA) gives AAFA.",
    ),
)
