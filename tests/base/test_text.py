"""Base R's functions of text."""

import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from statclf import RowNumbers, bag_of_words, r, rows
from statclf.errors import StatclfError


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don't snake_case 3.5kg!", ["3", "5kg", "case", "don", "snake", "t"]),
        ("Straße STRASSE", ["strasse"]),
        ("café cafe\u0301", ["café"]),
        ("İstanbul", ["i\u0307stanbul"]),
        ("हिन्दी भाषा", ["भाषा", "हिन्दी"]),
        ("ok\u2764\ufe0f 1\ufe0f\u20e3", ["1", "ok"]),
    ],
)
def test_bag_of_words_splits_text_into_words(text, words):
    assert bag_of_words([text]).vocabulary.tolist() == words


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("min_count", [1, 4])
def test_counts_agree_with_a_counter(binary, min_count):
    rng = np.random.default_rng(0)
    texts = [[f"w{number}" for number in rng.zipf(1.5, rng.integers(12))] for _ in range(60)]
    totals = Counter(word for words in texts for word in words)
    vocabulary = sorted(word for word, total in totals.items() if total >= min_count)
    expected = np.array([[words.count(word) for word in vocabulary] for words in texts])
    bag = bag_of_words(map(" ".join, texts), binary, min_count)
    assert bag.vocabulary.tolist() == vocabulary
    assert np.array_equal(bag.matrix.toarray(), expected > 0 if binary else expected)
    assert (bag.transform([" ".join([*words, "unseen"]) for words in texts]).matrix != bag.matrix).nnz == 0


def test_rows_keep_their_labels_and_the_vocabulary():
    bag = pickle.loads(pickle.dumps(bag_of_words(pd.Series(["a b", "", "c c"], index=["x", "y", "z"]))))
    part = rows(bag, -RowNumbers([1]))
    assert part.index.tolist() == ["y", "z"]
    assert part.matrix.toarray().tolist() == [[0, 0, 0], [0, 0, 2]]
    assert bag.transform("b d").matrix.toarray().tolist() == [[0, 1, 0]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([[]], "vocabulary is empty"),
        ([["", "?!"]], "vocabulary is empty"),
        ([["a a b"], False, 3], "vocabulary is empty.*count of 2"),
        ([["a", None]], "missing value in row 1"),
        ([["a", 3]], "row 1 is of type int"),
        ([pd.DataFrame({"text": ["a"], "other": "x"})], "one column of strings"),
        ([["a"], "no"], "True or False"),
        ([["a"], False, 0], "at least 1"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(StatclfError, match=message):
        bag_of_words(*arguments)


def test_a_frame_of_one_column_is_a_column_of_texts():
    bag = bag_of_words(pd.DataFrame({"text": ["b a", "a"]}, [7, 9]))
    assert bag.matrix.toarray().tolist() == [[1, 1], [1, 0]]
    assert bag.index.tolist() == [7, 9]


def test_several_patterns_and_a_factor_as_a_number_are_refused():
    with pytest.raises(StatclfError, match="one text"):
        r.grepl(["a", "b"], ["a"])
    with pytest.raises(StatclfError, match="cannot show"):
        r.sprintf("%d", r.factor(["u", "v"]))


def test_counts_of_characters_can_take_a_fraction():
    assert r.nchar(["ab", "c"]).dtype == np.float64
