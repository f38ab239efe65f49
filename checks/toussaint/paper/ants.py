"""The blind and the myopic ant of appendix B, as chains for the general engine."""

from collections.abc import Mapping
from fractions import Fraction
from functools import partial
from typing import cast

from checks.support.serialization import Check
from checks.toussaint.definition import (
    Experiment,
    ExperimentOutput,
    RunContext,
    Table,
    check_equal,
    make_control,
)
from checks.toussaint.shared.board import (
    CENTRE,
    READING,
    Board,
    draw_boards,
    get_arm_values,
    normalize_weights,
)
from evolve.markov import Chain, solve_stationary
from evolve.self_adaptation.densities import Density, apply_kernel, make_uniform
from evolve.self_adaptation.dynamics.board import (
    Cell,
    StepKernel,
    build_blind_ant_chain,
    build_myopic_ant_chain,
    make_neighbour_density,
)
from evolve.self_adaptation.dynamics.eigen import (
    compute_row_sums,
    make_inverse_factors,
    solve_quasi_species,
)


def run_experiment(board: Board, context: RunContext) -> ExperimentOutput:
    cells, degrees, counts = board.cells, board.compute_degrees(), board.count_neighbours()
    blind, myopic, resting = _compute_occupancies(board)
    columns = (degrees, counts, blind, myopic, resting)
    header = ("neutral_degree", "neutral_neighbours", "blind", "myopic", "myopic_with_stays")
    panels = {
        "Blind ant:\ntries one step": blind,
        "Myopic ant:\npicks a neutral neighbour": myopic,
        "Myopic ant that counts\nstaying put as a move": resting,
    }
    return ExperimentOutput(
        summary=f"The blind ant spends {max(blind.values())} of its time in each cell. The myopic "
        f"ant spends from {min(myopic.values())} to {max(myopic.values())}, in proportion to a "
        "cell's neutral neighbours. The second evaluation's quasi-species is uniform, so it is "
        "the blind ant that matches it.",
        checks=[
            _check_uniform("the blind ant", blind),
            Check(
                "the myopic ant's time is in proportion to the neutral neighbours",
                myopic == normalize_weights(counts),
            ),
            Check(
                "with staying as a move, it is in proportion to the neutral degree, eq. (11)",
                resting == normalize_weights(degrees),
            ),
        ],
        tables={
            "": Table(
                ("row", "column", *header),
                [(*cell, *(float(column[cell]) for column in columns)) for cell in cells],
            )
        },
        draw=partial(draw_boards, label="share of the time", panels=panels),
        caption="The share of its time that each ant spends in each cell of the neutral set, "
        "from the exact stationary distribution of its chain.",
    )


def run_exact_checks() -> list[Check]:
    cross = Board()
    cells, degrees = cross.cells, cross.compute_degrees()
    blind, myopic, resting = _compute_occupancies(cross)
    second = solve_quasi_species(
        make_inverse_factors(compute_row_sums(cells, cross.tau)), cross.tau
    ).density
    return [
        _check_uniform("on the cross, the blind ant", blind),
        check_equal(
            "the myopic ant's time, from the centre to a tip",
            get_arm_values(myopic),
            [Fraction(1, 6), Fraction(1, 12), Fraction(1, 12), Fraction(1, 24)],
        ),
        check_equal(
            "the myopic ant's mean neutral degree",
            sum(myopic[x] * degrees[x] for x in cells),
            Fraction(49, 60),
        ),
        make_control(_check_uniform("on the cross, the myopic ant", myopic)),
        Check(
            "slip S8: the myopic ant is not the second evaluation",
            myopic[CENTRE] not in second[CENTRE],
            [myopic[CENTRE], second[CENTRE].lower],
            "their shares at the centre",
        ),
        Check(
            "slip S8: with staying as a move, the myopic ant is the density before evaluation",
            resting == _compute_mutant_density(cells, cross.tau) != myopic,
            resting[CENTRE],
            "at the centre",
        ),
        Check(
            "slip S8: if tau never stays, the myopic ant is the density before evaluation",
            myopic == _compute_mutant_density(cells, StepKernel(Fraction(1, 4))),
        ),
    ]


def _compute_occupancies(board: Board) -> list[Density[Cell]]:
    chains: list[Chain[Cell]] = [
        build_blind_ant_chain(board.cells, board.tau),
        build_myopic_ant_chain(board.cells, make_neighbour_density),
        build_myopic_ant_chain(board.cells, board.tau),
    ]
    return [cast("Density[Cell]", solve_stationary(chain)) for chain in chains]


def _check_uniform(ant: str, shares: Mapping[Cell, Fraction]) -> Check:
    name = f"{ant} spends the same time in each cell"
    return Check(name, len(set(shares.values())) == 1, max(shares.values()), "the longest share")


def _compute_mutant_density(cells: list[Cell], tau: StepKernel) -> Density[Cell]:
    """The mutants of the uniform quasi-species that land on the neutral set."""
    mutants = apply_kernel(make_uniform(cells), tau)
    return normalize_weights({cell: mutants[cell] for cell in cells})


EXPERIMENT = Experiment(
    index=5,
    title="The blind and the myopic ant",
    source="Appendix B",
    paper_says="In the long run the blind ant favours no member of the neutral set, while the "
    "myopic ant favours each in proportion to its neutral degree. The myopic ant "
    "corresponds to the second evaluation of Eigen's model.",
    settings=Board,
    run=run_experiment,
    exact=run_exact_checks,
    readings=(
        READING,
        "The myopic ant's walk has period 2, so its shares are averages over time, not a limit.",
    ),
    slips=(
        "S8. The myopic ant is not the second evaluation. On the cross it spends 1/6 of its time "
        "at the centre, where the quasi-species has 1/13. It matches the density before "
        "evaluation, restricted to the neutral set, and only if staying put counts as a move or "
        "tau never stays. At a rate of 0.1 that density has 5/51 at the centre.",
    ),
)
