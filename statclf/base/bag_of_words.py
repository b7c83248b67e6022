"""Texts as counts of words."""

from __future__ import annotations

import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import scipy

from statclf.arguments import public_function, public_methods
from statclf.base.flags import as_flag
from statclf.errors import StatclfError, listing, quoted
from statclf.inputs.accepted import VectorLike
from statclf.inputs.features import Features
from statclf.inputs.foreign import as_pandas
from statclf.inputs.matrices import dense
from statclf.inputs.vectors import as_count, row_labels


@public_methods
@dataclass(frozen=True, repr=False, eq=False)
class BagOfWords:
    """A sparse `matrix` with a row for each text and a column for each word of `vocabulary`."""

    matrix: scipy.sparse.csr_array
    vocabulary: pd.Index
    index: pd.Index  # the texts' row labels
    binary: bool

    def transform(self, new_texts: VectorLike | Iterable[str]) -> BagOfWords:
        """A bag of other texts with this vocabulary. Words that it lacks are ignored."""
        texts, index = _read(new_texts, "new_texts")
        column_of = {word: column for column, word in enumerate(self.vocabulary.tolist())}
        columns = [[column_of[word] for word in words if word in column_of] for words in _words(texts)]
        counts = _counts(columns, len(column_of))
        return replace(self, matrix=counts.sign() if self.binary else counts, index=index)

    def to_pandas(self) -> pd.DataFrame:
        """The counts as a dense frame, with a column for each word."""
        return pd.DataFrame(dense(self.matrix, "the bag"), self.index, self.vocabulary, copy=False)

    def __getitem__(self, words: object) -> BagOfWords:
        """A bag of only these words, or of those that a result of `filter_features` has selected."""
        chosen = getattr(words, "selected", words)
        wanted = [chosen] if isinstance(chosen, str) else list(chosen) if isinstance(chosen, Iterable) else [chosen]
        if not all(isinstance(word, str) for word in wanted):
            raise StatclfError("A bag is indexed by words, or by a result of filter_features. For texts, use rows().")
        places = self.vocabulary.get_indexer(wanted)
        if (places < 0).any():
            raise StatclfError(f"The vocabulary lacks {quoted(np.array(wanted)[places < 0])}.")
        places = np.unique(places)
        return replace(self, matrix=self.matrix[:, places], vocabulary=self.vocabulary[places])

    # Without this, Python would iterate by asking for [0].
    __iter__ = None

    @property
    def shape(self) -> tuple[int, int]:
        return self.matrix.shape

    def __len__(self) -> int:
        return len(self.index)

    def __repr__(self) -> str:
        return (
            f"Bag of words: {len(self):,} text{'s' * (len(self) != 1)} by "
            f"{len(self.vocabulary):,} word{'s' * (len(self.vocabulary) != 1)}, "
            f"with {self.matrix.nnz:,} nonzero {'flag' if self.binary else 'count'}{'s' * (self.matrix.nnz != 1)}\n"
            f"Vocabulary: {listing(self.vocabulary)}"
        )

    def _take_rows(self, positions: np.ndarray) -> BagOfWords:
        return replace(self, matrix=self.matrix[positions], index=self.index[positions])

    def _as_features(self) -> Features:
        return Features(self.matrix.astype(float), self.vocabulary, self.index)


@public_function
def bag_of_words(texts: VectorLike | Iterable[str], binary: bool = False, min_count: int = 1) -> BagOfWords:
    """Count the words of each text. A word is a run of Unicode letters and digits, case-folded.

    With `binary`, a text has 1 for each word that it holds. A word that occurs fewer than `min_count` times in all
    the texts together is left out. The vocabulary is sorted by code point.

    Every model of a matrix, and `filter_features`, take the result as `x`.
    Its `transform` counts the same words in new texts.

    R: none; nearest is `tm::DocumentTermMatrix`.

    >>> bag_of_words(["Win cash, WIN now!", "See you now"])
    Bag of words: 2 texts by 5 words, with 6 nonzero counts
    Vocabulary: cash, now, see, win, you
    """
    binary = as_flag(binary, "binary")
    min_count = as_count(min_count, "min_count")
    texts, index = _read(texts, "texts")
    column_of: dict[str, int] = {}
    columns = [[column_of.setdefault(word, len(column_of)) for word in words] for words in _words(texts)]
    if not column_of:
        raise StatclfError("The vocabulary is empty: no text holds a word, which is a run of letters and digits.")
    counts = _counts(columns, len(column_of))
    totals = counts.sum(axis=0)
    vocabulary = sorted(itertools.compress(column_of, totals >= min_count))
    if not vocabulary:
        raise StatclfError(
            f"The vocabulary is empty: min_count is {min_count}, and the commonest word has a count of "
            f"{totals.max()}. Lower min_count."
        )
    counts = counts[:, [column_of[word] for word in vocabulary]].sorted_indices()
    return BagOfWords(counts.sign() if binary else counts, pd.Index(vocabulary), index, binary)


def _read(texts: Any, name: str) -> tuple[list[str], pd.Index]:
    """As in R, one string is a vector of one text."""
    texts = [texts] if isinstance(texts, str) else as_pandas(texts)
    texts = texts.iloc[:, 0] if isinstance(texts, pd.DataFrame) and texts.shape[1] == 1 else texts
    if isinstance(texts, dict | set) or getattr(texts, "ndim", 1) != 1 or not pd.api.types.is_list_like(texts):
        raise StatclfError(f"{name} must be a list or one column of strings, not this {type(texts).__name__}.")
    strings = list(texts)
    index = row_labels(texts if isinstance(texts, pd.Series) else strings)
    for label, text in zip(index, strings, strict=True):
        if pd.isna(text) is True:
            raise StatclfError(f'{name} has a missing value in row {label}. Remove it, or replace it with "".')
        if not isinstance(text, str):
            raise StatclfError(f"{name} must hold strings, but row {label} is of type {type(text).__name__}.")
    return strings, index


def _words(texts: list[str]) -> Iterator[list[str]]:
    """An accent or vowel sign belongs to the letter before it, whether or not the two are stored as one character."""
    texts = [unicodedata.normalize("NFC", text) for text in texts]
    marks = "".join(filter(_is_mark, set().union(*(text for text in texts if not text.isascii()))))
    pattern = re.compile(rf"[^\W_]+(?:[{marks}]+[^\W_]*)*" if marks else r"[^\W_]+")
    return ([word.casefold() for word in pattern.findall(text)] for text in texts)


def _is_mark(character: str) -> bool:
    # A variation selector only chooses how an emoji is drawn.
    return unicodedata.category(character) in ("Mn", "Mc") and not "\ufe00" <= character <= "\ufe0f"


def _counts(columns: list[list[int]], width: int) -> scipy.sparse.csr_array:
    """From the column of each word of each text."""
    starts = np.cumsum([0, *map(len, columns)])
    indices = np.fromiter(itertools.chain.from_iterable(columns), np.int64, starts[-1])
    counts = scipy.sparse.csr_array((np.ones_like(indices), indices, starts), (len(columns), width))
    counts.sum_duplicates()
    return counts
