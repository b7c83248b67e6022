"""Which class is positive by default."""

import numpy as np
import pandas as pd
import pytest

import statclf as s

SAID = np.array([1, 1, 1, 0, 0, 1, 0, 0, 0, 0])
WAS = np.array([1, 1, 1, 1, 0, 0, 0, 0, 0, 0])
FORMS = [lambda v: v, lambda v: v == 1, lambda v: v.tolist(), lambda v: pd.Series(v == 1, dtype="boolean")]
FACTORS = [s.factor, lambda v: s.factor(v, [1, 0]), lambda v: s.factor(v == 1, [True, False])]


@pytest.mark.parametrize("truth", FORMS)
@pytest.mark.parametrize("predicted", FORMS + FACTORS)
def test_a_plain_truth_takes_one_as_positive(predicted, truth):
    result = s.confusionMatrix(predicted(SAID), truth(WAS))
    assert result.byClass["Sensitivity"] == s.recall(predicted(SAID), truth=truth(WAS)) == 3 / 4
    assert result.positive in ("1", "TRUE") and f"'Positive' Class : {result.positive}" in repr(result)


@pytest.mark.parametrize(("truth", "sensitivity"), list(zip(FACTORS, [5 / 6, 3 / 4, 3 / 4], strict=True)))
def test_a_factor_takes_its_first_level(truth, sensitivity):
    assert s.confusionMatrix(SAID, truth(WAS)).byClass["Sensitivity"] == sensitivity


def test_predictions_of_one_class_leave_one_positive():
    assert s.recall(s.factor(np.ones(10)), truth=WAS) == 1
    assert s.confusionMatrix(SAID, WAS, positive=0).byClass["Sensitivity"] == 5 / 6
