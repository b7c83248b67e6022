"""What one fused, compiled pass of logistic IRLS would gain over the NumPy pass that statclf uses."""

import numpy as np
from harness import duration, frame, heading, line, measure, require_close
from peers import logistic_data

from statclf import binomial, glm
from statclf.numerics.blocks.threads import in_threads

_TILE, _PIECES = 512, 16


def _pass(x, y, centre, beta, start, stop):
    """X'WX, the score and the deviance of some rows, each tile of which is read from memory once. x is transposed."""
    width = len(beta)
    gram, score, deviance = np.zeros((width, width)), np.zeros(width), 0.0
    for first in range(start, stop, _TILE):
        count = min(_TILE, stop - first)
        tile, eta = np.ones((width, count)), np.full(count, beta[0])
        for j in range(1, width):
            column, shift, slope, row = x[j - 1, first : first + count], centre[j], beta[j], tile[j]
            for i in range(count):
                row[i] = column[i] - shift
                eta[i] += slope * row[i]
        mu, outcome = 1 / (1 + np.exp(-eta)), y[first : first + count]
        deviance -= 2 * np.log(np.abs(1 - outcome - mu)).sum()
        root, error = np.sqrt(mu * (1 - mu)), outcome - mu
        for j in range(width):
            row, total = tile[j], 0.0
            for i in range(count):
                total += row[i] * error[i]
                row[i] *= root[i]
            score[j] += total
        gram += tile @ tile.T
    return gram, score, deviance


def _compare(compiled, rows, columns):
    x, y = logistic_data(rows, columns)
    fit = glm("y ~ .", binomial, frame(x, y))
    problem, beta = fit._problem, fit._solution.centred / 2
    arguments = np.ascontiguousarray(x.T), y.astype(float), problem.rows.columns.centre, beta
    edges = np.linspace(0, rows, _PIECES + 1).astype(int)

    def piece(number):
        return compiled(*arguments, edges[number], edges[number + 1])

    def summed(results):
        return [sum(parts) for parts in zip(*results, strict=True)]

    plain, fused = measure(lambda: problem.step(beta)), measure(lambda: in_threads(piece, range(_PIECES), summed))
    require_close("steps", plain.answer.change, np.linalg.solve(*fused.answer[:2]), 1e-10)
    require_close("deviances", plain.answer.deviance, fused.answer[2], 1e-10)
    times = duration(plain.seconds), duration(fused.seconds)
    line(f"{rows:,} × {columns}", *times, f"{plain.seconds / fused.seconds:.2f}")


def fused_pass():
    import numba

    heading("One pass of logistic IRLS", "Rows and columns", "NumPy", "Fused, in Numba", "Gain")
    compiled = numba.njit(_pass, nogil=True, fastmath=True)
    _compare(compiled, 1_000_000, 20)
    _compare(compiled, 50_000, 300)
