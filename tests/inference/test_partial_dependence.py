import numpy as np
import pandas as pd
import pytest

import statclf as s
from statclf.inference import partial_dependence as module
from statclf.models.core.interface import estimate_of


@pytest.mark.parametrize("cells", [1, 500, 10**6])
@pytest.mark.parametrize(("column", "points"), [("wt", np.linspace(2, 4, 7)), ("kind", pd.Categorical(["b", "a"]))])
def test_it_is_the_weighted_mean_of_the_predictions(column, points, cells, monkeypatch):
    monkeypatch.setattr(module, "_CELLS_AT_ONCE", cells)
    cars = s.data("mtcars")[["mpg", "wt", "hp"]].assign(kind=np.resize(["a", "b"], 32))
    fit = s.lm("mpg ~ log(wt) * hp * kind", cars)
    cars["hp"] = cars.hp.where(cars.hp != 110)
    weights = np.arange(32.0)
    known = cars.hp.notna().to_numpy()
    expected = [np.average(s.predict(fit, cars.assign(**{column: at}))[known], weights=weights[known]) for at in points]
    found = module.partial_dependence(fit, cars, column, points, estimate_of(fit).means, weights)
    np.testing.assert_allclose(found, expected)
