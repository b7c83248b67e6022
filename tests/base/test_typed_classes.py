"""What is typed in Python keeps the dates and labels that a port loses as R does."""

import numpy as np
import pandas as pd

from statclf.r import aggregate, data, factor, head, levels, paste, replace1, table, tapply

DAYS = pd.to_datetime(["2023-01-28", "2023-02-03", "2023-02-03"])
SALES = pd.DataFrame({"shop": [1, 1, 2], "day": DAYS, "amount": [1.0, 2.0, 4.0]})


def test_aggregate_keeps_dates_as_keys_and_as_values():
    assert aggregate("amount ~ day", SALES, np.sum).to_dict("list") == {"day": list(DAYS[:2]), "amount": [1, 6]}
    assert aggregate("day ~ shop", SALES, min)["day"].tolist() == list(DAYS[:2])


def test_tapply_and_assignment_keep_dates():
    assert tapply(SALES["day"], SALES["shop"], min).tolist() == list(DAYS[:2])
    assert replace1(np.full(2, np.nan), 1, value=DAYS[:1])[0] == DAYS[0]


def test_a_row_as_text_keeps_its_labels():
    assert paste(head(data("iris"), 1))[-1] == "setosa"


def test_a_round_number_finds_its_level_in_either_type():
    incomes = np.array([5e4, 1e5, 1e5])
    assert table(incomes)[100_000] == table(incomes.astype(int))[1e5] == 2
    assert table(incomes, exclude=100_000).labels == (("50000",),)
    assert levels(factor(incomes)).tolist() == ["50000", "100000"]
