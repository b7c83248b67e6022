"""When two printouts count as the same."""

import math
import re

_NUMBER = r"(?<![\w.])-?\d+(?:\.\d*)?(?:e[-+]?\d+)?(?![\w.])"
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')
# R breaks a long call, and indents the rest of it.
_CALL = re.compile(r"^Call:[ \t]*\n?[ \t]*[\w.:]+\(.*(?:\n {4}.*)*", re.MULTILINE)
# R printed these in the summary of a glm until version 4.3, and so do the book and statclf.
_DEVIANCE_RESIDUALS = re.compile(r"^Deviance Residuals: *\n(?:.+\n)+", re.MULTILINE)
# Which quotes R prints depends on its locale.
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")
# R prints seven digits, of which the last may be rounded either way.
_TOLERANCE = 2e-6
# What is left of a zero after rounding, as in the sum of residuals. Far smaller numbers are p-values, and are meant.
_LEAST_NOISE = 1e-20
_MOST_NOISE = 1e-12


def same_printout(in_r: str, in_port: str) -> bool:
    """Whether they have the same lines of the same words and numbers. docs/checking.md lists what does not count."""
    if not _DEVIANCE_RESIDUALS.search(in_r):
        in_port = _DEVIANCE_RESIDUALS.sub("", in_port)
    r_words, r_numbers = _words_and_numbers(in_r)
    words, numbers = _words_and_numbers(in_port)
    if len(words) != len(r_words) or len(numbers) != len(r_numbers):
        return False
    if words != r_words and not all(ours == r or ours + r == "_." for ours, r in zip(words, r_words, strict=True)):
        return False
    unlike = [(ours, r) for ours, r in zip(numbers, r_numbers, strict=True) if ours != r]
    # Noise on one side changes how the numbers around it are written, so then only their values count.
    has_noise = any(_is_noise(float(ours)) and _is_noise(float(r)) and float(ours) != float(r) for ours, r in unlike)
    return all(_are_close(ours, r, has_noise) for ours, r in unlike)


def _words_and_numbers(text: str) -> tuple[str, list[str]]:
    text = _CALL.sub("Call:", text)
    text = _QUOTED.sub(lambda string: string[0].replace(" ", "\0"), text.translate(_PLAIN_QUOTES))
    lines = (" ".join(line.split()) for line in re.sub(_NUMBER, " \1 ", text).split("\n"))
    return "\n".join(filter(None, lines)), re.findall(_NUMBER, text)


def _is_noise(value: float) -> bool:
    return value == 0 or _LEAST_NOISE <= abs(value) <= _MOST_NOISE


def _are_close(ours: str, r: str, has_noise: bool) -> bool:
    if _is_noise(float(ours)) and _is_noise(float(r)) and has_noise:
        return True
    are_whole = "." not in ours + r and "e" not in ours + r
    is_respelt = float(ours) == float(r) and not has_noise
    return not are_whole and not is_respelt and math.isclose(float(ours), float(r), rel_tol=_TOLERANCE)
