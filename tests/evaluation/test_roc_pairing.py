"""Curves from `controls` and `cases` pair as in pROC, whose `roc.test` gave the numbers here."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statclf as s

CONTROLS = [3, 1, 4, 1, 5, 9, 2]
CASES = [6, 5, 3, 5, 8, 9]
OTHER_CONTROLS = [2, 2, 6, 1, 4, 7, 3]
OTHER_CASES = [4, 7, 2, 5, 6, 10]
FIRST = s.roc(controls=CONTROLS, cases=CASES)
SECOND = s.roc(controls=OTHER_CONTROLS, cases=OTHER_CASES)


@pytest.mark.parametrize("paired", [None, True])
def test_as_many_controls_and_cases_pair(paired):
    found = s.roc_test(FIRST, SECOND, paired=paired)
    assert_allclose([found.p_value, *found.conf_int], [0.5243108009, -0.1237051189, 0.242752738])


def test_independent_samples_do_not_pair():
    assert s.roc_test(FIRST, SECOND, paired=False).p_value == pytest.approx(0.7732778425)
    other = s.roc(controls=OTHER_CONTROLS[1:], cases=[*OTHER_CASES, 2])
    assert s.roc_test(FIRST, other).p_value == pytest.approx(0.4817067421)
    with pytest.raises(s.StatclfError, match="as many controls"):
        s.roc_test(FIRST, other, paired=True)


def test_a_gap_in_either_curve_leaves_the_other_pairs_in_place():
    """The number is pROC's for a response. From controls and cases it would close the gaps, and pair other rows."""
    first = s.roc(controls=[3, np.nan, 4, 1, 5, 9, 2], cases=CASES)
    second = s.roc(controls=[2, 2, 6, 1, np.nan, 7, 3], cases=OTHER_CASES)
    assert s.roc_test(first, second).p_value == pytest.approx(0.4704864221)


def test_scores_with_a_gap_pair_with_those_that_lack_the_row():
    gappy = s.roc(controls=[np.nan, *CONTROLS], cases=CASES)
    assert s.roc_test(gappy, SECOND).p_value == pytest.approx(0.5243108009)


def test_scores_that_were_sorted_are_not_paired_by_position():
    scores = pd.Series(CONTROLS, index=list("abcdefg"))
    with pytest.raises(s.StatclfError, match="different orders"):
        s.roc_test(s.roc(controls=scores, cases=CASES), s.roc(controls=scores.sort_values(), cases=CASES))
