"""Columns that R holds as a matrix, as after `d$z <- scale(d$x)`. Here they are plain, which a few printouts show."""

from dataclasses import replace

from statclf.porting.infer.indices import Index
from statclf.porting.infer.scope import Scope
from statclf.porting.syntax import Call, bare
from statclf.porting.typed import Value
from statclf.rlang.kinds import Kind
from statclf.rlang.tree import Expression, Name

DIFFERENCE = "R holds the column as a matrix of one column, where here it is a plain vector."
_MATRIX_COLUMN = Kind(r_class="matrix column")


def is_matrix_column(kind: Kind) -> bool:
    return kind.r_class == _MATRIX_COLUMN.r_class


def as_stored(matrix: Kind) -> Kind:
    """Of the column that a matrix becomes."""
    return replace(_MATRIX_COLUMN, mode=matrix.mode)


def as_read(column: Value) -> Value:
    """A column that is taken from its frame. Only then does it print in another way than R's."""
    if not is_matrix_column(column.kind):
        return column
    return column.of_kind(replace(column.kind, r_class="", printout_differs=DIFFERENCE))


def after_scaling(frame: Kind, before: Kind, columns: Index, given: Expression, scope: Scope) -> Kind:
    """Of a frame after `d[columns] <- lapply(…, scale)`. If the columns are not known, the statement itself says so."""
    match bare(given):
        case Call("base::lapply" | "lapply", (_, (_, Name("scale")), *_)) if frame.is_frame:
            known = list(before.entries) if before.has_no_other_entry else []
        case _:
            return frame
    names = known if columns.is_all else [each for each in columns.constants or () if isinstance(each, str)]
    if known and (places := columns.positions):
        names = [name for at, name in enumerate(known, 1) if (at in places if places[0] > 0 else -at not in places)]
    if not names:
        scope.effects.differences.append("R makes each column a matrix of one column, as its str and summary show.")
    return replace(frame, entries={**frame.entries, **dict.fromkeys(names, replace(_MATRIX_COLUMN, mode="number"))})
