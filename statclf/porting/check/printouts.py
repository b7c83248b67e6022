"""When two printouts count as the same."""

import math
import re

_NUMBER = r"(?<![\w.])-?\d+(?:\.\d*)?(?:e[-+]?\d+)?(?![\w.])"
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')
# R breaks a long call, and indents the rest of it. In the summary of a tree, the call follows the heading.
_CALL = re.compile(r"(?:^Call:|(?<=ion tree:))[ \t]*\n?[ \t]*[\w.:]+\(.*(?:\n {4}.*)*", re.MULTILINE)
# R printed these in the summary of a glm until version 4.3, and so do the book and statclf.
_DEVIANCE_RESIDUALS = re.compile(r"^Deviance Residuals: *\n(?:.+\n)+", re.MULTILINE)
# Which quotes R prints depends on its locale.
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")
# R prints seven digits, of which the last may be rounded either way.
_TOLERANCE = 2e-6
# Far smaller numbers than this are not left over from a zero, but meant.
_LEAST_NOISE = 1e-20
# R shows where a function lies in its memory.
_ADDRESS = re.compile(r"^[ \t]*<(?:bytecode|environment): (?:0x)?[0-9a-fA-F]+>", re.MULTILINE)
# `dev.off` names the device that is next, which at a console is its window.
_DEVICE = r"(?m)^[ \t]*(?:{}) *\n *\d+ *$"
_WINDOWS = "RStudioGD|quartz|windows|X11|X11cairo"
_USUAL_WIDTH = 80
_LEAST_WIDTH = 10
_MOST_WIDTH = 9_000


def same_printout(in_r: str, in_port: str, most_noise: float = 0) -> bool:
    """Whether they have the same lines of the same words and numbers. docs/checking.md lists what does not count.

    Two numbers no larger than `most_noise` are both taken for what rounding has left of a zero.
    """
    if not _DEVIANCE_RESIDUALS.search(in_r):
        in_port = _DEVIANCE_RESIDUALS.sub("", in_port)
    if re.search(_DEVICE.format(_WINDOWS), in_r):
        any_device = re.compile(_DEVICE.format(f"{_WINDOWS}|null device|pdf|png"))
        in_r = any_device.sub("device", in_r)
        in_port = any_device.sub("device", in_port)
    r_words, r_numbers = _words_and_numbers(_ADDRESS.sub("", in_r))
    words, numbers = _words_and_numbers(in_port)
    if len(words) != len(r_words) or len(numbers) != len(r_numbers):
        return False
    if words != r_words and not all(ours == r or ours + r == "_." for ours, r in zip(words, r_words, strict=True)):
        return False
    unlike = [(ours, r) for ours, r in zip(numbers, r_numbers, strict=True) if ours != r]
    meant = [(ours, r) for ours, r in unlike if not _are_noise(float(ours), float(r), most_noise)]
    # Noise on one side changes how the numbers around it are written, so then only their values count.
    return all(_are_close(ours, r, may_be_respelt=len(meant) < len(unlike)) for ours, r in meant)


def other_width(in_r: str, in_port: str) -> int | None:
    """The length of R's longest line, if the printouts may differ because R's console had another width."""
    r_lines = [line.rstrip() for line in in_r.splitlines() if line.strip()]
    lines = [line.rstrip() for line in in_port.splitlines() if line.strip()]
    if not r_lines or not lines or same_printout(in_r, in_port):
        return None
    longest = max(map(len, r_lines))
    is_narrower = len(r_lines) > len(lines) and longest < max(map(len, lines))
    is_shifted = len(r_lines) == len(lines) > 1 and len(r_lines[0].split()) < len(lines[0].split())
    is_other = longest > _USUAL_WIDTH or is_narrower or is_shifted
    return min(max(longest, _LEAST_WIDTH), _MOST_WIDTH) if is_other else None


def _words_and_numbers(text: str) -> tuple[str, list[str]]:
    text = _CALL.sub("Call:", text)
    text = _QUOTED.sub(lambda string: string[0].replace(" ", "\0"), text.translate(_PLAIN_QUOTES))
    lines = (" ".join(line.split()) for line in re.sub(_NUMBER, " \1 ", text).split("\n"))
    return "\n".join(filter(None, lines)), re.findall(_NUMBER, text)


def _are_noise(ours: float, r: float, most: float) -> bool:
    return ours != r and all(value == 0 or _LEAST_NOISE <= abs(value) <= most for value in (ours, r))


def _are_close(ours: str, r: str, *, may_be_respelt: bool) -> bool:
    if float(ours) == float(r):
        return may_be_respelt
    are_whole = "." not in ours + r and "e" not in ours + r
    return not are_whole and math.isclose(float(ours), float(r), rel_tol=_TOLERANCE)
