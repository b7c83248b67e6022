"""What tidyr's verbs share: choosing one column, converting text, and making the result."""

from dataclasses import replace

import numpy as np
import pandas as pd

from statclf.base.files.converting import Conversion
from statclf.base.ordering import sort_keys
from statclf.base.tibbles import grouping_of, is_tibble, marked
from statclf.base.values import Cells, cells_of
from statclf.errors import StatclfError
from statclf.packages.dplyr.frames import Frame, column
from statclf.packages.dplyr.order import combination_codes
from statclf.packages.dplyr.selection import selected_names
from statclf.packages.tibble.making import Columns, new_tibble
from statclf.rlang.kinds import NUMBERED_FRAME, Kind
from statclf.rlang.results import Given


def one_column(frame: Frame, selector: object, argument: str) -> str:
    names = selected_names(frame, selector)
    if len(names) != 1:
        raise StatclfError(f"{argument} must choose one column, not {len(names)}.")
    return names[0]


def converted(cells: Cells, name: str) -> Cells:
    """Text as the numbers or booleans that it spells, if all of it does."""
    codes, texts = pd.factorize(pd.Series(cells.texts(), dtype=object).fillna("NA"))
    return Cells(cells_of(Conversion(["NA"], ".", True).column(name, list(texts), codes, None, True)).values)


def made_from(frame: Frame, columns: Columns, count: int | None = None, *, as_tibble: bool = False) -> Frame:
    """A new frame of these columns, with the marks of the old one. It is grouped by the columns that are left."""
    result = new_tibble(columns, count=count)
    grouping = grouping_of(frame)
    left = grouping._replace(columns=tuple(name for name in grouping.columns if name in result.columns))
    return marked(result, is_tibble=as_tibble or is_tibble(frame), grouping=left)


def kind_reshaped(given: Given) -> Kind:
    """Of a frame with new rows and columns."""
    return replace(NUMBERED_FRAME, groups=() if given.first.groups == () else None)


def collated_codes(frame: Frame, names: list[str]) -> np.ndarray:
    """The order of the rows' combinations. Unlike dplyr, `spread` and `crossing` sort text as `sort` does."""
    return combination_codes([Cells(sort_keys(column(frame, name))) for name in names], len(frame))
