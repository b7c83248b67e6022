"""Calls, designs, expressions and classes, which any model may have, as a saved file holds them."""

from statclf.formulas.codings import Coding
from statclf.formulas.contrasts import Contrast
from statclf.formulas.design import Design, MatrixLayout
from statclf.formulas.terms import Terms
from statclf.models.core.call import Call
from statclf.models.core.classes import Classes
from statclf.rlang.state import Memory
from statclf.rlang.tree import Chain, Constant, Invocation, Name, Parenthesised, Part, Subscript, Unary, Verbatim
from statclf.saving.stored.record import StoredRecord, stored
from statclf.saving.without_data import Vocabulary

RECORDS: dict[str, StoredRecord] = {
    "vocabulary": stored(Vocabulary, "words binary"),
    # Any cutoff is in a record around the whole model: see cutoffs.py.
    "classes": stored(Classes, "name levels present counts ordered"),
    "call": stored(Call, "name shown cutoff"),
    "coding": stored(Coding, "kind names contrast"),
    "contrast": stored(Contrast, "names level_count marked weights"),
    "design": stored(Design, "terms codings memory offset row_dependent weights layout"),
    "layout": stored(MatrixLayout, "labels image_shape keeps_sparse"),
    # Its totals may hold values of the data, so they are never saved.
    "memory": stored(Memory, "functions learnt factors is_column"),
    "terms": stored(Terms, "formula response intercept variables products offsets"),
    "chain": stored(Chain, "first rest"),
    # The spelling of a number is only for ported scripts.
    "constant": stored(Constant, "value"),
    "invocation": stored(Invocation, "function arguments"),
    "name": stored(Name, "name"),
    "parenthesised": stored(Parenthesised, "inner"),
    "part": stored(Part, "name"),
    "subscript": stored(Subscript, "target arguments is_double"),
    "text": stored(Verbatim, "text"),
    "unary": stored(Unary, "operator operand"),
}
