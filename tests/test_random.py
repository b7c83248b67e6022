"""The random stream. Its agreement with R is in r/cases/verbs.cases."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import statclf as s
from statclf import RowNumbers, data, rbinom, rnorm, runif, sample, set_seed
from statclf.errors import StatclfError
from statclf.random import normals, sample_positions, uniform, uniforms


@pytest.mark.parametrize(
    "draw",
    [
        uniforms,
        normals,
        lambda n: sample_positions(70_000, n, replace=True),
        lambda n: sample_positions(300, n, replace=True, prob=np.arange(300.0)),
        lambda n: rbinom(n, [1, 500, 0, 20], 0.4),
    ],
)
def test_a_batch_takes_no_more_of_the_stream_than_its_parts(draw):
    set_seed(4)
    whole = [*draw(200), uniform()]
    set_seed(4)
    assert whole == [*np.concatenate([draw(4) for _ in range(50)]), *uniforms(1)]


@pytest.mark.parametrize("kind", ["Rounding", "Rejection"])
@pytest.mark.parametrize("n", [0, 1, 2, 64, 65, 1000])
def test_a_full_sample_is_a_permutation(kind, n):
    set_seed(n, sample_kind=kind)
    assert_array_equal(np.sort(sample(n).to_numpy()), np.arange(1, n + 1))


def test_a_plain_seed_goes_back_to_rejection():
    set_seed(1, sample_kind="Rounding")
    set_seed(1)
    assert int(sample(392, 1)) == 324


def test_an_unseeded_stream_differs_between_processes():
    command = [sys.executable, "-c", "from statclf import runif; print(runif(3))"]
    assert subprocess.check_output(command) != subprocess.check_output(command)


def test_huge_binomials_have_the_binomial_variance():
    set_seed(1)
    assert rbinom(20_000, 2e9, 0.3).var() == pytest.approx(2e9 * 0.3 * 0.7, rel=0.03)


def test_a_sample_has_the_kind_of_its_source():
    mpg = data("mtcars").mpg
    drawn = sample(mpg, 5)
    assert drawn.equals(mpg[drawn.index])
    assert isinstance(sample(RowNumbers([4, 9])), RowNumbers)
    assert_array_equal(sample([7]), [7])
    assert sample(["No"], 2, True).dtype == object


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: set_seed("1"), "seed must"),
        (lambda: set_seed(2**31), "seed must"),
        (lambda: set_seed(1, sample_kind="old"), "sample_kind"),
        (lambda: runif(-1), "n must be at least 0"),
        (lambda: runif(1, 2, 1), "min must not exceed"),
        (lambda: rnorm(1, sd=-1), "sd must not"),
        (lambda: rnorm(1, np.nan), "mean has a missing"),
        (lambda: rnorm(1, []), "mean is empty"),
        (lambda: rbinom(1, 2.5, 0.5), "size must"),
        (lambda: rbinom(1, 2, 1.5), "prob must"),
        (lambda: sample(3, 4), "4 of 3"),
        (lambda: sample([], 1, True), "empty"),
        (lambda: sample(1e15), "size must be at most"),
        (lambda: sample(2, 2, [0.5, 0.5]), "replace must"),
        (lambda: sample(3, prob=[1, 1]), "prob has 2 values"),
        (lambda: sample(2, prob=[1, -1]), "negative"),
        (lambda: sample(2, prob=[1, 0]), "1 positive"),
        (lambda: sample(data("iris")), r"rows\(x, sample"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, cause):
    with pytest.raises(StatclfError, match=cause):
        call()


def test_a_weighted_sample_of_many_items_is_that_of_r():
    s.set_seed(1)
    assert s.sample(20_000, 3, prob=np.arange(1, 20_001)).to_numpy().tolist() == [17141, 15847, 13071]
