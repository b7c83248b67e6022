"""A list of metrics gives what each gives alone, also where leave-one-out pools some and scores others by row."""

import numpy as np
import pytest

import statclf as s

CARS = s.data("mtcars")


@pytest.mark.parametrize("metrics", [["f1", "brier"], ["error", "recall", "log_loss"]])
def test_pooled_metrics_stand_beside_those_of_single_rows(metrics):
    fits = {"weight": s.lda("am ~ wt", CARS), "power": s.lda("am ~ hp", CARS)}
    together = s.cross_validate(fits, "loo", metrics)
    for metric in metrics:
        alone = s.cross_validate(fits, "loo", metric)
        for field in "mean", "se", "difference", "difference_se":
            np.testing.assert_allclose(getattr(together, field)[metric], getattr(alone, field))
        assert together["weight"].scores[metric].dropna().to_dict() == alone["weight"].scores.to_dict()
    assert "power" in repr(together)
    assert len(s.tidy(together["weight"])) == len(metrics)
