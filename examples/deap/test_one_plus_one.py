"""Tests of a DEAP program against the model `onemax`. Run them with pytest."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from one_plus_one import create_individual, measure_hitting_time, run_generation

import evocert

MODEL = {"file": "standard-models", "model": "onemax"}


def assert_generation(setting, rate):
    evocert.assert_transitions(
        lambda bits: run_generation(create_individual(bits), rate), **MODEL, set=setting
    )


def validate_runs(n, rate, budget=200):
    random.seed(0)
    times = [measure_hitting_time(n, rate, budget) for _ in range(400)]
    return evocert.validate(**MODEL, set={"n": n}, data=times, budget=budget)


@settings(max_examples=10, deadline=None, derandomize=True)
@given(evocert.model_parameters(**MODEL), st.data())
def test_generation_has_transition_probabilities_of_model(parameters, data):
    state = data.draw(evocert.model_states(**MODEL, set=parameters))
    assert_generation(parameters | state, rate=1 / parameters["n"])


def test_hitting_times_have_distribution_of_model():
    result = validate_runs(12, rate=1 / 12)
    assert result.ok, result.differences


def test_wrong_mutation_rate_is_rejected():
    with pytest.raises(AssertionError, match="where the model expects"):
        assert_generation({"n": 12, "x": 6}, rate=1 / 24)
    assert not validate_runs(12, rate=1 / 24).ok
