"""Moving a frame's row labels to and from a column."""

from dataclasses import replace

import numpy as np
import pandas as pd

from statclf.base.names import rownames
from statclf.base.row_labels import are_automatic, automatic_labels, with_text_labels, without_text_labels
from statclf.base.tibbles import marked
from statclf.base.values import cells_of
from statclf.errors import StatclfError
from statclf.inputs.accepted import Array
from statclf.packages.dplyr.frames import Frame, checked_frame, column
from statclf.rlang.kinds import COUNT, FLAG, FRAME, TEXTS, Kind, Labels
from statclf.rlang.records import Trait, tidyverse_function
from statclf.rlang.results import Given, Rule


def label_texts(labels: pd.Index) -> np.ndarray:
    """Row labels as R's `rownames` gives them."""
    return cells_of(rownames(pd.DataFrame(index=labels))).texts()


def with_labels(frame: Frame, labels: pd.Index) -> Frame:
    """The frame with these row labels, which R holds as text."""
    return with_text_labels(frame.set_axis(labels))


def _kind_numbered(given: Given) -> Kind:
    return replace(given.first, labels=Labels.POSITIONS, rows=None)


@tidyverse_function("tibble::remove_rownames", returns=_kind_numbered, traits=Trait.TAKES_FRAME)
def remove_rownames(data: Frame, /) -> Frame:
    """The frame with its rows numbered from 1."""
    result = checked_frame(data, "remove_rownames").copy()
    result.index = automatic_labels(len(result))
    return without_text_labels(result)


@tidyverse_function("tibble::has_rownames", returns=FLAG, traits=Trait.TAKES_FRAME)
def has_rownames(data: Frame, /) -> bool:
    """Whether the rows have any labels but their own numbering."""
    return not are_automatic(checked_frame(data, "has_rownames").index)


def _kind_with_first(default: str, values: Kind) -> Rule:
    def rule(given: Given) -> Kind:
        frame = _kind_numbered(given)
        name = given["var"].text if "var" in given else default
        if name is None:
            return replace(frame, has_no_other_entry=False)
        return replace(frame, entries={name: values.values(), **frame.entries})

    return rule


def _with_first(frame: Frame, name: str, values: Array) -> Frame:
    if name in frame.columns:
        raise StatclfError(f"There is a column '{name}' already. Give var another name.")
    result = remove_rownames(frame)
    result.insert(0, name, values)
    return result


@tidyverse_function("tibble::rownames_to_column", returns=_kind_with_first("rowname", TEXTS), traits=Trait.TAKES_FRAME)
def rownames_to_column(data: Frame, /, var: str = "rowname") -> Frame:
    """The frame with its row labels as a first column of text."""
    frame = checked_frame(data, "rownames_to_column")
    return _with_first(frame, var, label_texts(frame.index))


@tidyverse_function("tibble::rowid_to_column", returns=_kind_with_first("rowid", COUNT), traits=Trait.TAKES_FRAME)
def rowid_to_column(data: Frame, /, var: str = "rowid") -> Frame:
    """The frame with a first column that counts its rows from 1, in place of any row labels."""
    frame = checked_frame(data, "rowid_to_column")
    return _with_first(frame, var, np.arange(1, len(frame) + 1))


@tidyverse_function(
    "tibble::column_to_rownames", returns=replace(FRAME, may_be_tibble=False, groups=()), traits=Trait.TAKES_FRAME
)
def column_to_rownames(data: Frame, /, var: str = "rowname") -> Frame:
    """A plain frame, whose row labels are the values of this column."""
    frame = checked_frame(data, "column_to_rownames")
    if has_rownames(frame):
        raise StatclfError("The frame has row labels already. If they may be lost, use remove_rownames first.")
    values = column(frame, var)
    labels = pd.Index(values.values if values.kind == "integer" else values.texts())
    if labels.has_duplicates or values.missing().any():
        raise StatclfError(f"The column '{var}' has missing or repeated values, so it cannot label the rows.")
    return marked(without_text_labels(frame.drop(columns=var).set_axis(labels)), is_tibble=False)
