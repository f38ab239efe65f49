"""The tuning constants of the search. None affects soundness: the checker replays every proof.

Work is counted in the units of `Budget`. The order of the tactics is not configured here: it is
computed from `statistics.json`.
"""

# The portfolio
DEFAULT_EFFORT = 400_000  # about 10 s
FIRST_ROUND_WORK = 250_000  # each later round has new sample points and twice the work
REFUTER_UNIT = 7  # one unit of the refuter or z3, in units of the search
INITIAL_REFUTER_WORK = 70  # before the search starts
REFUTER_SLICE_WORK = 1500  # between two checks of the deadline
REFUTER_SHARE = 1 / 32  # of the work so far, at each checkpoint
IDLE_REFUTER_SHARE = 1 / 4  # of the work that a failed round leaves unused
SOLVER_WORK = 35_000
SOLVER_DELAY_WORK = 50_000  # the search runs this long before z3 is tried on a polynomial claim
GARBAGE_COLLECTION_THRESHOLD = 200_000
MAX_REPORTED_SUBGOAL_CANDIDATES = 6
SUBGOAL_REFUTER_WORK = 60  # in units of the refuter, for each of them
EXAMPLE_SEARCH_WORK = 100_000  # of a search for an admissible point that fails
MAX_EXAMPLES = 5  # admissible points tried for one certificate

# Budgets
FIRST_CHECKPOINT_WORK = 4000  # the refuter first interrupts the search here
MAX_ATOMIC_WORK = 60_000  # to initialize one case
POINT_PROOF_WORK = 30_000  # to certify an example or a witness

# Scheduler
MAX_GOAL_TERMS = 400
MAX_NESTED_GOALS = 40
TYPICAL_GOAL_COMPLEXITY = 20
WORK_LIMIT_FACTOR = 6  # an attempt may take this multiple of the mean work of a success
MAX_WORK_PER_SUCCESS = 8000  # at depth 0: a less promising attempt waits for a greater depth
TOLERATED_GROWTH = 2  # of the complexity of a subgoal, before its attempts are deferred
WORK_LIMIT_GROWTH = 4  # after an attempt exceeded its limit
MAX_RECORDED_DEPTH = 3  # deeper attempts are counted with this depth
PRIOR_WORK_PER_SUCCESS = 2000  # of a tactic without statistics, at depth 0
PRIOR_SUCCESSES = 2.5  # the weight of a more general estimate
PRIOR_SUCCESS_WORK = 400
WORK_GROWTH = 3  # of these priors, per unit of depth

# Cases
DEPTH_COUNT = 7
SIDE_GOAL_WORK = 3000  # to determine a sign before splitting on it
MAX_UNSAMPLED_SPLITS = 4  # in a case that has no sample point
MAX_SPLIT_DEPTH = 7  # nested splits by tactics
SIGN_WORK = 3000  # for Context.determine_sign at depth 0
MAX_REWRITES = 80  # to simplify one polynomial
MAX_PEELED_TERMS = 26  # of one series
LEMMA_MAX_GOAL_TERMS = 40
MAX_LEMMA_EXCEPTIONS = 0.4  # the fraction of points that may violate an assumption of a lemma
MAX_LEMMA_INSTANCES = 3  # of one lemma

# Sampling
MAX_CANDIDATE_POINTS = 6  # examples or counterexamples proposed per case
MIN_INHERITED_POINTS = 100  # with fewer, a case is sampled again
MAX_SAMPLED_TERMS = 48  # a longer sum or product is NaN
MAX_SAMPLED_INNER_TERMS = 12  # the same, inside another
MAX_SAMPLED_FACTORIAL = 5000
MIN_SAMPLED_SUM_RATIO = 1e-3  # a sum that cancels to a smaller fraction of its terms is NaN
POINT_COUNT = 240  # per case
MAX_SAMPLER_SWEEPS = 12
BOUNDARY_BISECTIONS = 13
ROOT_BISECTIONS = 75
MAX_SAMPLED_BOUND = 8.01  # a larger extremum is attributed to the sample
MAX_SAMPLED_INTEGER_BOUND = 32
SAMPLED_BOUND_DENOMINATORS = range(1, 14)

# Linear programs
COUNTERMODEL_POINTS = 60
COUNTERMODEL_ROUNDS = 6
LP_MAX_FACTORS = 20  # facts that are multiplied in pairs
LP_DEGREE_COST = 3.0  # the factor in the cost of a column, per degree of its multiplier
LP_MAX_COSTED_DEGREE = 6
LP_MAX_COEFFICIENT = 1000  # a fact with a larger one is dropped from an inexact solution
LP_SHORT_GOAL_TERMS = 4  # a shorter goal may be multiplied by a fact

# Algebra
ELIMINATION_MAX_NODES = 14
ELIMINATION_MAX_LEAVES = 2
ELIMINATION_MAX_TERMS = 30
SQUARES_MAX_COUNT = 60
SQUARES_MAX_DIVISORS = 100  # of one monomial
DISCRIMINANT_MAX_PRODUCTS = 600
MAX_EXPANDED_TERMS = 200  # of an unexpanded power
BERNSTEIN_MAX_DEGREE = 90
BERNSTEIN_MAX_BISECTIONS = 150
EXPANSION_MAX_DEGREE = 12
EXPANSION_MAX_TERMS = 80

# Analysis
MIN_RELATIVE_SLACK = 2e-3  # less may be the sample of a goal that is tight in a limit
MAX_PEELED_CONSTANT_POWER = 4  # a higher power of a constant is bounded in one step
MAX_CONSTANT_EXPONENT = 6  # a larger one is reduced by multiples of log(2)
TAYLOR_ORDERS = (1, 3, 5, 7, 9)
SLACK_MAX_TERMS = 12
MAX_ESTIMATES = 6  # per goal
MAX_LOG_COEFFICIENT = 8  # in a goal that is exponentiated
MAX_CONSTANT_LOG_COEFFICIENT = 400

# Powers
MERGE_MAX_POWERS = 8
MERGE_MAX_NODES = 30
MERGE_MAX_PLANS = 3
MERGE_TRIAL_NODES = 7  # to evaluate one side of a split
MERGE_MAX_SPLITS = 5
MERGE_MAX_SPLIT_CANDIDATES = 14
MERGE_MAX_EXTREME_GAP = 4  # a larger extremum of an exponent gap is attributed to the sample

# Series
MAX_INTEGRATIONS_BY_PARTS = 30
TELESCOPING_DELAYS = (0, 1, 2, 3, 5, 8, 11)  # numbers of initial terms kept exact
TELESCOPING_MAX_PLANS = 3
TELESCOPING_MAX_TERMS = 60
INDUCTION_MAX_PLANS = 4
INDUCTION_MAX_TERMS = 40
MAX_BASE_CASES = 24

# Splits
MAX_MODULUS = 6
EXPONENT_GAP_OFFSETS = (0, -1, 1, -2, 2)
MAX_SPLIT_CANDIDATES = 24
SPLIT_TRIAL_WORK = 2500  # to prove one side at depth 1
MAX_ENUMERATED_VALUES = (0, 4, 16, 128, 1024)  # by depth
MAX_DROPPED_CONSTRAINTS = 6
MAX_REFUTED_VALUES = 12

# Sequences and binders
SAMPLED_INDICES = range(-1, 13)  # an element at any other index is NaN
SAMPLED_TIE_TOLERANCE = 1e-15  # relative, in a condition under a binder
MAX_SEQUENCE_SWEEPS = 3
MIN_FEASIBLE_SEQUENCES = 0.4  # with a smaller fraction, the elements are drawn again
MIN_INHERITED_SEQUENCES = 50  # with fewer points, a case is sampled again
MAX_UNROLLED_RECURRENCE = 12  # up to this index, an element is computed from its recurrence
TERMWISE_TOLERANCE = 1e-9  # a condition that fails by more at a sample point is not attempted
TERMWISE_MAX_PLANS = 3
TERMWISE_MAX_LINEARIZED_SUMS = 4
MAX_BINDER_DEPTH = 3  # nested ranges and inductions

# Distributions
DISTRIBUTION_ESTIMATE_WORK = 6000  # to apply one estimate at depth 0, and prove what it leaves
DISTRIBUTION_NESTED_WORK_FACTOR = 3  # if what it leaves has another expectation
DISTRIBUTION_FREE_SPLITS = 2  # on the conditions of estimates, and one more per unit of depth
EXPECTATION_DEPTH_DELAY = 2  # the tactics get a goal with an expectation at so much less depth
ESTIMATES_PER_DEPTH = 3  # of one expectation
MAX_FIXED_TRIALS = 12  # of a Poisson binomial distribution that is evaluated trial by trial
MAX_TERM_BRANCHES = 4  # of one term under E
MAX_EVENT_COVERS = 6  # sets of tails that may cover one event
MAX_MEAN_BOUNDS = 3  # that stand for the mean in a Chernoff bound

# Positivity of rational functions and radicals
POSITIVITY_MAX_VARIABLES = 6
POSITIVITY_MAX_DEGREE = 48
POSITIVITY_SUBGOAL_DEPTH = 3  # for subgoals, and for claims with integer variables
AM_GM_MAX_PAIRS = 1500  # of a positive and a negative term
DIFFERENCE_MAX_CONES = 70  # sets of linear constraints that are compared
DIFFERENCE_MAX_COORDINATES = 5
DIFFERENCE_MAX_LEVELS = 5
DIFFERENCE_MAX_TERMS = 6000  # in all cases together
MAX_SORTED_TERMS = 4
MAX_PRODUCT_COUNT = 1000  # columns of one linear program
SOS_MAX_DEGREE = 14
SOS_MAX_ENTRIES = 1200  # of all Gram matrices together
SOS_MAX_FACTORS = 5  # with more constraints, only products of two are used
SOS_MAX_REDUCTIONS = 4  # semidefinite programs for one relaxation
SOS_GRID_VALUES = ((0, 1), (1, 1), (2, 1), (-1, 1), (1, 2), (1, 3), (3, 1), (-2, 1), (3, 2))
SOS_MAX_GRID_POINTS = 750  # at which zeros of the goal are looked for
SDP_MAX_ITERATIONS = 50
SDP_TOLERANCE = 1e-11
SDP_MAX_ERROR = 1e-7  # a least eigenvalue within this of 0 makes the solution singular
SDP_MAX_KERNEL_EIGENVALUE = 1e-5  # relative to the greatest
HOLDER_MAX_ORDER = 4  # of a root
HOLDER_MAX_TERMS = 24  # of the bound
HOLDER_MAX_VARIABLES = 4  # with more, only the cyclic permutations are tested
HOLDER_MAX_CANDIDATES = 4  # tuples of weights
HOLDER_MAX_COEFFICIENT = 9  # in a weight
HOLDER_GRID_SIZE = 1300  # coefficient vectors for one family of weights
HOLDER_POINT_COUNT = 600
HOLDER_SCREENING_POINTS = 24
HOLDER_SPREADS = (0.03, 0.2, 0.6, 1.2, 2.5, 6)  # standard deviations of the logarithms
HOLDER_TOLERANCE = 1e-12
TANGENT_MIN_VARIABLES = 3
MAX_ELEMENT_BOUNDS = 40  # ways to replace the elements of one term by their bounds
MAX_KEPT_TERMS = 24  # of an infinite sum that is bounded below
SYMPY_MAX_COMPLEXITY = 45
SYMPY_WORK = 2500  # for one query
NUMERICAL_SUM_WORK = 2000
MAX_SAMPLED_LIMITS = 32  # at the other points, an infinite sum or an integral is NaN
