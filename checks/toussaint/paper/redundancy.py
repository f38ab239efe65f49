"""Definition 4 on the conjunctions of Diochnos (2021): redundant codes, and the (m, r) chain."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from operator import or_, xor
from typing import Annotated

lazy from matplotlib.figure import Figure

from checks.support.serialization import Check
from checks.toussaint.definition import (
    Experiment,
    ExperimentOutput,
    RunContext,
    Table,
    check_equal,
    make_control,
)
from checks.toussaint.settings import IntegerReader, RateReader
from checks.toussaint.shared.lumping import check_lumping
from checks.toussaint.shared.plotting import BLUE, GREY, ORANGE, SKY, draw_bars
from evolve.conjunctions.problem import Problem
from evolve.self_adaptation.coding.adaptability import (
    Adaptability,
    lifted_kernel,
    self_adaptability,
)
from evolve.self_adaptation.coding.genes import flips, words

type Gate = Callable[[int, int], int]
type Answer = Adaptability[str, str]


@dataclass(frozen=True)
class Settings:
    rate: Annotated[Fraction, RateReader("probability that a gene flips", "1e-6", "0.999")] = (
        Fraction(1, 10)
    )
    bits: Annotated[
        int, IntegerReader("variables of a hypothesis, each coded by two genes", 1, 5)
    ] = 3


def run_experiment(settings: Settings, context: RunContext) -> ExperimentOutput:
    rate, hypotheses = settings.rate, words(settings.bits)
    by_or, by_xor = (_decide_adaptability(gate, settings.bits, rate) for gate in (or_, xor))
    changes, kernels_per_one = 2 * rate * (1 - rate), 1 if rate == Fraction(1, 2) else 2
    from_both, from_one = (_compute_loss_probability(or_, genes, rate) for genes in ("11", "01"))
    return ExperimentOutput(
        summary=f"Under OR a bit turns off with probability {from_both} from the "
        f"genes 11 and {from_one} from 01, and exploration is self-adaptable at "
        f"{len(by_or.witnesses)} of {len(hypotheses)} hypotheses. Under XOR it is so at "
        f"{len(by_xor.witnesses)}: the code is redundant, and amounts to flipping each bit with "
        f"probability {changes}.",
        checks=[
            Check(
                f"under OR a hypothesis with k variables has {kernels_per_one}^k kernels",
                by_or.scope == {h: kernels_per_one ** h.count("1") for h in hypotheses},
                max(by_or.scope.values()),
                "at most",
            ),
            Check(
                "under XOR the lumped kernel is bitwise mutation at the rate 2u(1 - u)",
                by_xor.lumped == {h: flips(changes)(h) for h in hypotheses},
                changes,
            ),
        ],
        tables={
            "": Table(
                ("hypothesis", "variables", "kernels_or", "kernels_xor"),
                [(h, h.count("1"), by_or.scope[h], by_xor.scope[h]) for h in hypotheses],
            )
        },
        draw=partial(_draw_figure, settings=settings, by_or=by_or, by_xor=by_xor),
        caption="Each bit of a conjunction is coded by two genes. Left: under OR the probability "
        "of losing a variable depends on the genes behind it; under XOR it does not. Right: more "
        "than one kernel for a hypothesis is what Definition 4 calls self-adaptable.",
    )


def run_exact_checks() -> list[Check]:
    rate = Fraction(1, 10)
    by_or = _decide_adaptability(or_, 3, rate)
    return [
        check_equal(
            "the probability that an OR bit turns off, from the genes 11 and 01",
            [_compute_loss_probability(or_, genes, rate) for genes in ("11", "01")],
            [Fraction(1, 100), Fraction(9, 100)],
        ),
        check_equal(
            "the probability that an XOR bit changes",
            _compute_loss_probability(xor, "01", rate),
            Fraction(9, 50),
        ),
        _check_adaptable("three OR bits at u = 1/10", by_or),
        check_equal(
            "kernels under OR for 0, 1, 2 and 3 variables",
            [by_or.scope[h] for h in _list_hypotheses_by_size(3)],
            [1, 2, 4, 8],
        ),
        Check(
            "the kernels under OR differ in weights, not in topology",
            not any(witness.topological for witness in by_or.witnesses.values()),
        ),
        make_control(
            _check_adaptable("three XOR bits at u = 1/10", _decide_adaptability(xor, 3, rate))
        ),
        make_control(
            _check_adaptable(
                "three OR bits at u = 1/2", _decide_adaptability(or_, 3, Fraction(1, 2))
            )
        ),
        *check_lumping(
            Problem(
                n=6, p=Fraction(1, 3), eps=Fraction(1, 10), target_size=3, q=4, t=Fraction(1, 50)
            )
        ),
    ]


def _decode_genes(gate: Gate, genes: str) -> str:
    return "".join(str(gate(int(a), int(b))) for a, b in zip(genes[::2], genes[1::2], strict=True))


def _decide_adaptability(gate: Gate, bits: int, rate: Fraction) -> Answer:
    return self_adaptability(words(2 * bits), flips(rate), partial(_decode_genes, gate))


def _compute_loss_probability(gate: Gate, genes: str, rate: Fraction) -> Fraction:
    return lifted_kernel(genes, flips(rate), partial(_decode_genes, gate)).get("0", Fraction(0))


def _check_adaptable(subject: str, answer: Answer) -> Check:
    name = f"{subject} are self-adaptable"
    return Check(name, answer.self_adaptable, len(answer.witnesses), "hypotheses with a witness")


def _list_hypotheses_by_size(bits: int) -> list[str]:
    return [("1" * ones).ljust(bits, "0") for ones in range(bits + 1)]


def _draw_figure(figure: Figure, settings: Settings, by_or: Answer, by_xor: Answer) -> None:
    figure.set_size_inches(9.6, 3.5)
    left, right = figure.subplots(1, 2)
    rates = [Fraction(step, 50) for step in range(51)]
    for label, gate, genes, colour in (
        ("OR, genes 11", or_, "11", BLUE),
        ("OR, genes 01 or 10", or_, "01", SKY),
        ("XOR, genes 01 or 10", xor, "01", ORANGE),
    ):
        probabilities = [float(_compute_loss_probability(gate, genes, rate)) for rate in rates]
        left.plot(list(map(float, rates)), probabilities, color=colour, label=label)
    left.axvline(float(settings.rate), color=GREY, linestyle=":", label=f"u = {settings.rate}")
    left.set(title="A bit that is 1 turns to 0", xlabel="flip rate u", ylabel="probability")
    left.legend(loc="upper center")
    shown = _list_hypotheses_by_size(settings.bits)
    series = {"OR": by_or.scope, "XOR": by_xor.scope}
    draw_bars(right, shown, {name: [scope[h] for h in shown] for name, scope in series.items()})
    right.set(title=f"Scope of self-adaptability at u = {settings.rate}", xlabel="hypothesis")
    right.set_ylabel("different lifted kernels")
    right.locator_params(axis="y", integer=True)
    right.legend(loc="upper left")


EXPERIMENT = Experiment(
    index=7,
    title="Redundant codes for a conjunction",
    source="Definition 4, Section VI (ii)",
    paper_says="Genotypes that share a phenotype need not be mere spare copies of each other, "
    "since they may explore differently. The example is ours. It joins this "
    "paper to Diochnos (2021), whose algorithm mutates the bits of a conjunction directly.",
    settings=Settings,
    run=run_experiment,
    exact=run_exact_checks,
    readings=(
        "Exploration is self-adaptable at some phenotype exactly when mutation is not strongly "
        "lumpable under the genotype-phenotype map. So the same decision confirms that the "
        "conjunction algorithm is a Markov chain on its counts (m, r) of good and bad variables.",
        "We call a code redundant when the genotypes of each phenotype share one lifted kernel.",
    ),
)
