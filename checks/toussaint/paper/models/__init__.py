"""Section II and appendix A: five algorithms through the one loop of Definition 1."""

from checks.toussaint.definition import Experiment
from checks.toussaint.paper.models.identities import run_exact_checks
from checks.toussaint.paper.models.runs import Settings, run_experiment

EXPERIMENT = Experiment(
    index=6,
    title="Five algorithms, one loop",
    source="Section II, Appendix A",
    paper_says="The simple GA, CMA, the dependency tree, FDA and BOA all sample a model, evaluate "
    "the sample, and adopt or approach its evaluation. What sets them apart is mainly their model "
    "of exploration. The paper runs none of them; the problems here are ours.",
    settings=Settings,
    run=run_experiment,
    exact=run_exact_checks,
    readings=(
        "CMA is as appendix A has it, with no step size and no cumulation, and weights in "
        "proportion to rank. It runs at fixed settings: 10 dimensions, 20 offspring, c = 0.1, "
        "from (10, ..., 10) for 1000 generations.",
        "The simple GA has no crossover, and keeps half as many parents as it has offspring. The "
        "tree, FDA and BOA select the better half. FDA is given the traps as its factors.",
    ),
    slips=(
        "S4. The outer product in eq. (14) is the squared mean step, not the covariance. Steps +1 "
        "and -1 of weight 1/2 give 0, with variance 1. So without selection C shrinks, and from a "
        "far start the search stalls. It need not stall from a near one.",
        "S5. Eq. (7) puts the model first, but fitting needs KL(E‖M). For E uniform on {00, 11} "
        "and independent bits, KL(E‖M) is least at the marginals (1/2, 1/2). KL(M‖E) is infinite "
        "there, and finite only at the point masses on 00 and 11.",
        "S6. The simple GA's resampling is not the argmin of eq. (7). With one bit, a flip rate "
        "of 1/4, two parents and E(0) = 3/4, the population (0, 0) fits E exactly, and resampling "
        "returns it with probability 9/16.",
    ),
)
