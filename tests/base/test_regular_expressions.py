"""Properties and refusals of patterns. Their results are compared with R's in tests/porting/scripts/text.R."""

import random
import re

import pytest

from statclf import StatclfError, r
from statclf.base import regular_expressions


def random_pattern(draw, depth=0):
    def piece():
        is_group = depth < 1 and draw.random() < 0.3
        atom = f"({random_pattern(draw, depth + 1)})" if is_group else draw.choice(["a", "b", "c", ".", "[ab]"])
        return atom + draw.choice(["", "", "*", "+", "?"])

    return "|".join("".join(piece() for _ in range(draw.randint(1, 3))) for _ in range(draw.randint(1, 3)))


@pytest.mark.parametrize("seed", range(10))
def test_the_match_is_the_longest_of_the_leftmost(seed):
    draw = random.Random(seed)
    for _ in range(30):
        pattern = random_pattern(draw)
        text = "".join(draw.choices("abc", k=5))
        spans = ((start, end) for start in range(6) for end in range(5, start - 1, -1))
        span = next((each for each in spans if re.fullmatch(pattern, text[slice(*each)])), None)
        assert r.sub(pattern, "#", text) == (f"{text[: span[0]]}#{text[span[1] :]}" if span else text), pattern


@pytest.mark.parametrize(
    "pattern", ["(", "[a", "a{", "\\", "[z-a]", "[[:letter:]]", "a**", "a{256}", "(a{200}){200}{200}", "(" * 5000]
)
def test_a_pattern_that_is_none_is_refused_but_can_be_taken_as_it_stands(pattern):
    with pytest.raises(StatclfError, match="fixed=True"):
        r.grepl(pattern, "a")
    assert r.gsub(pattern, "-", f"x{pattern}y", fixed=True) == "x-y"


def test_a_look_ahead_needs_no_perl():
    assert r.gsub("a(?=b)", "-", "abac") == "-bac"


def test_a_search_that_would_not_end_is_stopped(monkeypatch):
    monkeypatch.setattr(regular_expressions, "_MOST_SECONDS", 0.05)
    with pytest.raises(StatclfError, match="repeat within a repeat"):
        r.grepl("^(a|aa|a?a)+\\1$", "a" * 200 + "!")


def test_a_formula_reads_patterns_as_a_call_does():
    cars = r.data("mtcars").rename_axis("name").reset_index()
    fit = r.lm(r"mpg ~ grepl('\\<[[:digit:]]+\\>', name)", cars)
    by_hand = r.lm("mpg ~ numbered", cars.assign(numbered=cars.name.str.contains(r"\b\d+\b")))
    assert r.coef(fit).to_numpy() == pytest.approx(r.coef(by_hand).to_numpy())


@pytest.mark.parametrize(
    ("pattern", "expected", "in_r"),
    [
        (r"[^\w]", "abcw1", "w"),
        (r"[\s,]", "ab-cw[1]", "ab-c w[1]"),
        (r"[\d]", "ab-c w[]", "ab-c w[1]"),
        (r"[\[\]]", "ab-c w1", "ab-c w[1]"),
        (r"[a\-c]", "b w[1]", "- w[1"),
    ],
)
def test_a_backslash_within_brackets_escapes(pattern, expected, in_r):
    assert r.gsub(pattern, "", "ab-c w[1]") == expected
    assert r.gsub(pattern, "", "ab-c w[1]", like_r=True) == in_r
