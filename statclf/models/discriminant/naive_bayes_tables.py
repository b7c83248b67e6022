"""The conditional table of one predictor in a `naiveBayes` fit: as a data frame, as R holds it and as R prints it.

A table has a row for each level of the response, with NaN for a level that had no rows. Its columns are the mean and
the standard deviation of a numeric predictor, the levels of a factor, or the words of a bag.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from statclf.base.contingency_table import Table
from statclf.formulas.design import Design
from statclf.models.core.classes import Classes
from statclf.models.discriminant.densities import Density, LevelShares, Normal
from statclf.printing.arrays import table_text
from statclf.printing.matrices import cells_text, marked_as_matrix
from statclf.printing.numbers import format_numbers

_SHOWN_WORDS = 8  # A bag has thousands of words, and about this many fit on a line.


@dataclass(frozen=True, eq=False)
class ConditionalTable:
    name: str  # of the predictor
    density: Density
    classes: Classes
    design: Design
    heading: str  # what the printout calls the response

    def as_frame(self) -> pd.DataFrame:
        density = self.density
        groups = self.classes.group_axis
        if isinstance(density, Normal):
            table = pd.DataFrame({"mean": density.means, "sd": density.sds}, groups)
        elif isinstance(density, LevelShares):
            table = pd.DataFrame(density.shares, groups, list(density.levels))
        else:
            table = pd.DataFrame(density.shares, groups, self.design.predictor_labels)
        return table.reindex(self.classes.level_axis)

    def as_in_r(self) -> Table | pd.DataFrame:
        """R holds a matrix with unnamed columns for a numeric predictor, and a table for any other."""
        table = self.as_frame()
        levels = list(self.classes.lev)
        titles = (self.heading, self.name)
        if isinstance(self.density, Normal):
            return marked_as_matrix(pd.DataFrame(table.to_numpy(), levels), titles)
        return Table(table.to_numpy(), [levels, list(table.columns)], titles)

    def text(self) -> str:
        density = self.density
        levels = list(self.classes.lev)
        if isinstance(density, Normal):
            # This avoids `as_frame`, since a data frame for each of many predictors would take longer than the fit.
            columns = np.full((2, len(levels)), np.nan)
            columns[:, self.classes.present] = [density.means, density.sds]
            cells = [format_numbers(column) for column in columns]
            return cells_text(cells, levels, ["[,1]", "[,2]"], row_title=self.heading, column_title=self.name)
        table = self.as_frame()
        if isinstance(density, LevelShares):
            return table_text(table.to_numpy(), [levels, list(table.columns)], [self.heading, self.name])
        commonest_first = np.argsort(-table.sum().to_numpy(), kind="stable")
        shown = table.iloc[:, commonest_first[:_SHOWN_WORDS]]
        words = [str(word) for word in shown.columns]
        distribution = "Bernoulli" if density.are_flags else "multinomial"
        title = f"commonest {len(words)} of {table.shape[1]:,} words ({distribution})"
        return table_text(shown.to_numpy(), [levels, words], [self.heading, title])
