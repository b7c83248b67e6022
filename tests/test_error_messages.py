"""A common mistake at the prompt gets an error that says what to do."""

import operator

import numpy as np
import pytest

import statclf as s

CARS = s.data("mtcars")
FIT = s.glm("am ~ wt", s.binomial, CARS)
COUNTS = s.table(CARS.am, CARS.vs)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: COUNTS / COUNTS.sum(1), "keepdims"),
        (lambda: COUNTS + np.ones((3, 2)), "Cannot pair"),
        (lambda: COUNTS[[[0], [0, 1]], :], "indexed by a label"),
        (lambda: s.table(CARS.am, useNa="ifany"), "Did you mean 'useNA'"),
        (lambda: s.table(CARS.am, exclude=[[0, 1]]), "list of levels"),
        (lambda: s.summary(CARS, digit=3), "Did you mean 'digits'"),
        (lambda: s.mean(CARS.mpg, CARS.wt), "not this Series.$"),
        (lambda: s.mean([10**400]), "too large"),
        (lambda: s.seq(1, 10**400), "one finite number"),
        (lambda: s.set_seed(10**400), "seed must be"),
        (lambda: s.mean(CARS.to_records()), "records"),
        (lambda: s.table([np.ones(2), np.ones((2, 2))]), "differ in shape"),
        (lambda: s.knn([[1], [1, 2]], [[1]], ["a", "b"]), "equally long"),
        (lambda: s.RowNumbers([[1], [1, 2]]), "one vector"),
        (lambda: s.RowNumbers([1, 2])[2], "counting from 0"),
        (lambda: ~s.RowNumbers([1, 2]), "write -i"),
        (lambda: FIT["devaince"], "Did you mean 'deviance'"),
        (lambda: FIT["df"], "df_null, df_residual"),
        (lambda: FIT["vcov"], r"Call \.vcov\(\)"),
        (lambda: s.predict(FIT, CARS.wt), "newdata|no column"),
        (lambda: s.predict(FIT, {"wt": {1, 2}}), "not a set"),
        (lambda: s.predict(FIT, {"wt": np.ones((3, 2))}), "wt had 1 columns in the fit"),
        (lambda: s.lm("CARS$mpg ~ wt", CARS), "Name the column alone"),
        (lambda: s.lm("mpg ~ gross weight", CARS), "backticks"),
        (lambda: s.lm("mpg ~ log(NULL)", CARS), "NULL can only"),
        (lambda: s.lm("mpg ~ wt", CARS, subset="am == 1 and vs == 1"), "R writes 'and' as '&'"),
        (lambda: s.lm("mpg ~ wt", CARS, subset="~(am == 1)"), "R negates with '!'"),
    ],
)
def test_a_refusal_names_its_cause(attempt, message):
    with pytest.raises(s.StatclfError, match=message):
        attempt()


@pytest.mark.parametrize("truth", [CARS.am, s.factor(CARS.am), CARS.am.to_numpy()])
@pytest.mark.parametrize("compare", [operator.eq, operator.ne])
def test_a_whole_prediction_is_not_compared_with_classes(truth, compare):
    x = CARS[["wt"]]
    for result in s.predict(s.lda("am ~ wt", CARS)), s.qda("am ~ wt", CARS, CV=True), s.knn(x, x, CARS.am, prob=True):
        for pair in (result, truth), (truth, result):
            with pytest.raises(s.StatclfError, match=r"Compare its \.class_"):
                compare(*pair)
        assert result in {result} and result != "text"
