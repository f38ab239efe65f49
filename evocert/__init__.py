"""Prove, refute and cross-check the bounds in papers on evolutionary algorithms.

>>> import evocert
>>> evocert.prove("(1 - 1/n)^(n-1) >= 1/e", assume="n >= 2", ints="n").verdict
'proved'

Each part is loaded on first use.
"""

from evocert import _packages

# To add a name to the API, add one import here.
lazy from checks.catalogue import errata as errata
lazy from checks.catalogue import theorems as theorems
lazy from checks.catalogue.evaluation import evaluate as evaluate
lazy from checks.claims.check import check as check
lazy from checks.claims.export import export as export
lazy from checks.claims.interactive import ClaimResult as ClaimResult
lazy from checks.claims.interactive import Proofs as Proofs
lazy from checks.claims.interactive import Report as Report
lazy from checks.claims.prove import prove as prove
lazy from checks.claims.scan import scan as scan
lazy from checks.claims.sources import load as load
lazy from checks.diochnos.enumeration import enumerate_pairs as enumerate_pairs
lazy from checks.diochnos.studies.comparison import compare as compare
lazy from checks.diochnos.studies.optimisation import optimise as optimise
lazy from checks.diochnos.studies.stress import stress as stress
lazy from checks.regions import Exploration as Exploration
lazy from checks.regions import explore as explore
lazy from checks.runtime.testing import assert_transitions as assert_transitions
lazy from checks.runtime.testing import model_parameters as model_parameters
lazy from checks.runtime.testing import model_states as model_states
lazy from checks.runtime.validation import validate as validate
lazy from checks.toussaint import experiment as experiment
lazy from checks.toussaint.codings import Grammar as Grammar
lazy from checks.toussaint.codings import flips as flips
lazy from checks.toussaint.codings import functional_complexes as functional_complexes
lazy from checks.toussaint.codings import lifted_kernel as lifted_kernel
lazy from checks.toussaint.codings import neutral_degree as neutral_degree
lazy from checks.toussaint.codings import neutral_networks as neutral_networks
lazy from checks.toussaint.codings import pleiotropy as pleiotropy
lazy from checks.toussaint.codings import (
    sample_functional_complexes as sample_functional_complexes,
)
lazy from checks.toussaint.codings import sample_neutral_degree as sample_neutral_degree
lazy from checks.toussaint.codings import sample_neutral_network as sample_neutral_network
lazy from checks.toussaint.codings import sample_pleiotropy as sample_pleiotropy
lazy from checks.toussaint.codings import self_adaptability as self_adaptability
lazy from checks.toussaint.codings import words as words
lazy from evocert.dispatch import bounds as bounds
lazy from evocert.dispatch import exact as exact
lazy from evocert.dispatch import run as run
lazy from evocert.verification.verify import verify as verify
lazy from evolve.conjunctions.mutators.valiant import Precision as Precision
lazy from evolve.conjunctions.mutators.valiant import evolution_sequence as evolution_sequence
lazy from evolve.markov import Chain as Chain
lazy from evolve.markov import Enclosure as Enclosure
lazy from evolve.markov import hitting_times as hitting_times
lazy from evolve.markov import reach_probabilities as reach_probabilities
lazy from evolve.markov import within_probability as within_probability
lazy from proofs.checker.errors import InputError as InputError

__all__ = sorted(name for name in globals() if not name.startswith("_"))

_packages.prefer_own_packages()
