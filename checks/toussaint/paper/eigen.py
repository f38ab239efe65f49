"""Appendix B and Figure 5: the quasi-species under both evaluations."""

from collections.abc import Mapping
from fractions import Fraction
from functools import partial

from flint import fmpz_poly

from checks.support.serialization import Check, format_enclosure
from checks.toussaint.definition import (
    Experiment,
    ExperimentOutput,
    RunContext,
    Table,
    check_digits,
    check_equal,
    make_control,
)
from checks.toussaint.shared.board import (
    CENTRE,
    READING,
    Board,
    CellDensity,
    draw_boards,
    get_arm_values,
)
from evolve.markov import Enclosure
from evolve.self_adaptation.coding.neutrality import neutral_degree
from evolve.self_adaptation.densities import apply_kernel, make_uniform
from evolve.self_adaptation.dynamics.board import Cell
from evolve.self_adaptation.dynamics.eigen import (
    QuasiSpecies,
    compute_row_sums,
    iterate_population,
    make_equal_factors,
    make_inverse_factors,
    solve_quasi_species,
)

_TOLERANCE = 1e-9


def run_experiment(board: Board, context: RunContext) -> ExperimentOutput:
    cells, degrees = board.cells, board.compute_degrees()
    evaluations = _list_evaluations(board)
    first, second = species = [solve_quasi_species(factors, board.tau) for factors in evaluations]
    iterated = [iterate_population(factors, board.tau) for factors in evaluations]
    explored = apply_kernel(make_uniform(cells), board.tau)
    checks = [
        *(
            _check_agreement(
                f"{which} evaluation: iteration ends at the eigenvector", limit, exact.density
            )
            for which, limit, exact in zip(("first", "second"), iterated, species, strict=True)
        ),
        _check_growth_factor(first, degrees),
        _check_uniform("the second quasi-species", second),
        Check(
            "the second's mutants fall on N in proportion to the neutral degree, eq. (19)",
            all(explored[cell] == degrees[cell] / len(cells) for cell in cells),
        ),
    ]
    header = ("row", "column", "neutral_degree", "neutral_neighbours", "first", "first_iterated")
    columns: list[CellDensity] = [degrees, board.count_neighbours(), first.density, iterated[0]]
    columns += [second.density, iterated[1], explored]
    rows = [(*cell, *(float(column[cell]) for column in columns)) for cell in cells]
    panels: dict[str, CellDensity] = {
        "First evaluation, eq. (17):\nequal fitness on the neutral set": first.density,
        "Second evaluation, eq. (18):\nfitness 1 / neutral degree": second.density,
        "The second's mutants,\nbefore evaluation": explored,
    }
    return ExperimentOutput(
        summary=f"Under the first evaluation the fullest of the {len(cells)} cells holds "
        f"{max(map(float, first.density.values())):.1%} of the population, against "
        f"{1 / len(cells):.1%} in each cell under the second. The mean neutral degree is "
        f"{float(first.growth):.6f} under the first and "
        f"{float(sum(degrees.values()) / len(cells)):.6f} under the second.",
        checks=checks,
        tables={"": Table((*header, "second", "second_iterated", "second_mutated"), rows)},
        draw=partial(draw_boards, label="share of the population", panels=panels),
        caption=f"The stationary population on the 10 × 10 board, at a rate of {board.rate} in "
        "each direction. Only cells of the neutral set survive evaluation.",
    )


def run_exact_checks() -> list[Check]:
    cross = Board()
    degrees = cross.compute_degrees()
    first, second = (
        solve_quasi_species(factors, cross.tau) for factors in _list_evaluations(cross)
    )
    shift = fmpz_poly([-6, 10])  # x = 3/5 + sqrt(3 + sqrt(5))/10 has (shift^2 - 3)^2 = 5
    polynomial = (shift**2 - 3) ** 2 - 5
    arms = [cell for cell in cross.cells if cell != CENTRE]
    positions = ("at the centre", "next to the centre", "next to a tip", "at a tip")
    references = ("0.197453", "0.112955", "0.061016", "0.026665")
    return [
        check_equal("the cross is one neutral network", len(cross.find_networks(cross.cells)), 1),
        check_equal("the cross without its centre is four", len(cross.find_networks(arms)), 4),
        check_equal(
            "neutral degrees, eq. (11), from the centre to a tip",
            get_arm_values(degrees),
            [1, Fraction(4, 5), Fraction(4, 5), Fraction(7, 10)],
        ),
        check_equal(
            "neutral neighbours, eq. (12) less one",
            get_arm_values(cross.count_neighbours()),
            [4, 2, 2, 1],
        ),
        Check(
            "the leading eigenvalue on the cross is 3/5 + sqrt(3 + sqrt(5))/10",
            first.polynomial * polynomial.content() == polynomial,
            format_enclosure(first.growth.lower, first.growth.upper),
            "the greatest root of the same minimal polynomial",
        ),
        *(
            check_digits(f"the first quasi-species {place}", share, reference)
            for place, share, reference in zip(
                positions, get_arm_values(first.density), references, strict=True
            )
        ),
        _check_uniform("the second quasi-species on the cross", second),
        check_equal(
            "the second quasi-species' mean neutral degree",
            sum(degrees.values()) / len(degrees),
            Fraction(51, 65),
        ),
        make_control(_check_uniform("the first quasi-species on the cross", first)),
        *_check_asymmetric_kernel(),
    ]


def _list_evaluations(board: Board) -> list[dict[Cell, Fraction]]:
    return [
        make_equal_factors(board.cells),
        make_inverse_factors(compute_row_sums(board.cells, board.tau)),
    ]


def _check_agreement(
    name: str, limit: Mapping[Cell, float], exact: Mapping[Cell, Enclosure]
) -> Check:
    gap = max(abs(limit[cell] - float(exact[cell])) for cell in exact)
    return Check(name, gap < _TOLERANCE, gap, f"the largest gap; below {_TOLERANCE:g}")


def _check_growth_factor(species: QuasiSpecies[Cell], degrees: Mapping[Cell, Fraction]) -> Check:
    lower = sum(degrees[cell] * share.lower for cell, share in species.density.items())
    upper = sum(degrees[cell] * share.upper for cell, share in species.density.items())
    return Check(
        "the first evaluation's mean neutral degree is the leading eigenvalue",
        lower <= species.growth.upper and species.growth.lower <= upper,
        format_enclosure(lower, upper),
    )


def _check_uniform(subject: str, species: QuasiSpecies[Cell]) -> Check:
    largest, even = max(species.density.values(), key=float), Fraction(1, len(species.density))
    ok = set(species.density.values()) == {Enclosure(even, even)}
    value = even if ok else format_enclosure(largest.lower, largest.upper)
    return Check(f"{subject} is uniform", ok, value, "the share of the fullest cell")


def _check_asymmetric_kernel() -> list[Check]:
    half, quarter, neutral = Fraction(1, 2), Fraction(1, 4), (1, 2)
    tau = {1: {1: half, 2: half}, 2: {1: quarter, 2: quarter, 0: half}}
    as_described = {x: neutral_degree(x, tau, neutral.__contains__) for x in neutral}
    printed, described = (
        [
            x.lower
            for x in solve_quasi_species(make_inverse_factors(d), tau.__getitem__).density.values()
        ]
        for d in (compute_row_sums(neutral, tau.__getitem__), as_described)
    )
    return [
        check_equal(
            "slip S9: on an asymmetric tau, eq. (18) as printed gives", printed, [half, half]
        ),
        check_equal(
            "slip S9: eq. (18) as described gives", described, [Fraction(1, 3), Fraction(2, 3)]
        ),
    ]


EXPERIMENT = Experiment(
    index=4,
    title="Eigen's model on a neutral set",
    source="Appendix B, Fig. 5",
    paper_says="When the whole neutral set is equally fit, the population is strongly drawn to the "
    "crossing, where the neutral degree is highest. When fitness is inverse to the neutral degree "
    "it spreads evenly, and its mutants fall in proportion to the neutral degree.",
    settings=Board,
    run=run_experiment,
    exact=run_exact_checks,
    readings=(
        READING,
        "Each column of tau sums to 1: at a rate of 0.1 in each direction, 0.6 stays.",
        "Eq. (12) counts a genotype itself, which lies in its own ball, but Fig. 5 counts "
        "neighbours only. We report the count without it.",
    ),
    slips=(
        "S9. Eq. (18) sums a row of tau, and the text describes a column. They agree when tau is "
        "symmetric. If state 1 moves to each of N = {1, 2} with probability 1/2 and state 2 with "
        "1/4, the formula gives the uniform quasi-species and the text gives (1/3, 2/3).",
    ),
)
