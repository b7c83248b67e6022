"""Fits on a real cluster of two processes, which listens on loopback alone."""

import os
import pickle
import signal
import warnings

import dask
import dask.dataframe as dd
import numpy as np
import pytest
from distributed import Client, LocalCluster
from partitions import assert_same, example, in_pieces, outcome

from statclf import (
    StatclfError,
    StatclfWarning,
    binomial,
    coef,
    confint,
    glm,
    lda,
    lm,
    multinom,
    naiveBayes,
    options,
    poisson,
    predict,
    qda,
    residuals,
    summary,
)

D = example()
# A cluster watches itself many times a second, for a dashboard that nobody looks at here.
UNWATCHED = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.system-monitor.interval": "10s",
    "distributed.worker.memory.monitor-interval": "10s",
}


@pytest.fixture(scope="module")
def client():
    settings = {"n_workers": 2, "threads_per_worker": 1, "processes": True, "host": "127.0.0.1"}
    # With no dashboard the scheduler would still claim port 8787, which another cluster may hold.
    with (
        dask.config.set(UNWATCHED),
        LocalCluster(**settings, dashboard_address="127.0.0.1:0") as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.mark.parametrize(
    ("model", "formula", "arguments"),
    [
        (lm, "y ~ poly(x, 2) + scale(z) + g + gappy + log(z)", {"weights": "w"}),
        (lm, "y ~ year + I(year^2) + I(year^3) + I(2 * year) + twice(x)", {"functions": {"twice": lambda x: 2 * x}}),
        (glm, "answer ~ x + g + o", {"family": binomial}),
        (glm, "I(flag | g == 'c') ~ x + g", {"family": binomial}),
        (glm, "count ~ x + many", {"family": poisson, "offset": "log(w + 1)"}),
        (glm, "exp(y / 4) ~ x", {"family": "Gamma"}),
        (lda, "kind ~ x + z + g", {}),
        (qda, "kind ~ x + z", {}),
        (naiveBayes, "kind ~ x + gappy + g", {}),
        (multinom, "kind ~ x + g", {}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_fit_equals_the_one_in_memory(client, model, formula, arguments):
    pieces = in_pieces(D, [100, 100])
    assert_same(*(outcome(lambda data=data: model(formula, data=data, **arguments)) for data in (pieces, D)))


@pytest.mark.parametrize(
    "verb",
    [
        lambda data: predict(glm("flag ~ x + g", binomial, data), data, type="terms", se_fit=True).se_fit,
        lambda data: predict(lm("y ~ x + g", data), interval="prediction"),
        lambda data: predict(lm("y ~ x + g", D), data),
        lambda data: residuals(lm("y ~ x + z", data), "partial"),
        lambda data: confint(glm("flag ~ x", binomial, data), "x"),
        lambda data: coef(glm("flag ~ x", binomial, data, method="firth")),
        lambda data: lda("kind ~ x + z", data, CV=True).posterior,
    ],
)
def test_other_verbs_agree(client, verb):
    assert_same(verb(in_pieces(D, [100])), verb(D))


def test_the_work_is_done_by_both_workers_and_none_by_the_client(client, tmp_path):
    def note(part):
        (tmp_path / str(os.getpid())).touch()
        return part

    glm("flag ~ x", binomial, in_pieces(D).map_partitions(note, meta=D.iloc[:0]))
    assert {int(path.name) for path in tmp_path.iterdir()} == set(client.run(os.getpid).values())


def test_what_reaches_the_client_does_not_grow_with_the_rows(client, monkeypatch):
    gather = client.gather
    received = []

    def counted(*args, **kwargs):
        result = gather(*args, **kwargs)
        received[-1] += len(pickle.dumps(result))
        return result

    monkeypatch.setattr(client, "gather", counted)
    for copies in (2, 200):
        received.append(0)
        data = in_pieces(D, [100]).map_partitions(lambda part, n: part.iloc[np.arange(len(part)).repeat(n)], copies)
        with pytest.warns(StatclfWarning, match="undefined"):
            repr(summary(glm("answer ~ log(x + 2) + g + gappy", binomial, data)))
    assert 0 < received[1] < 1.5 * received[0] < 50_000


def test_bad_input_in_a_partition_gives_the_same_error(client):
    frame = D.assign(x=D.x.mask(D.index == 222, np.inf))
    for data in (frame, in_pieces(frame)):
        with pytest.raises(StatclfError, match=r"^x is infinite \(inf\) in row 222\. Change the value"):
            glm("flag ~ x", binomial, data)


def test_workers_sort_as_the_client_does(client):
    options(collate="C")
    assert_same(*(coef(lm("y ~ g + factor(kind)", data)) for data in (in_pieces(D), D)))


def test_a_fit_outlives_a_worker(client, tmp_path):
    """One of this test's own workers dies in the fifth pass, once the iteration has begun."""
    in_pieces(D, [70, 150, 220]).to_parquet(tmp_path / "data")
    workers = set(client.run(os.getpid).values())
    reads = tmp_path / "reads"

    def read_or_die(part):
        if 1 in part.index:
            with reads.open("a") as log:
                log.write(".")
            if reads.read_text() == "." * 5 and os.getpid() in workers:
                os.kill(os.getpid(), signal.SIGKILL)
        return part

    data = dd.read_parquet(tmp_path / "data", columns=["answer", "x", "z", "g"])
    with warnings.catch_warnings(action="error", category=StatclfWarning):
        fit = glm("answer ~ x + z + g", binomial, data.map_partitions(read_or_die, meta=data.head(0)))
    client.wait_for_workers(2, timeout=60)
    assert len(workers - set(client.run(os.getpid).values())) == 1
    assert_same(summary(fit).coefficients, summary(glm("answer ~ x + z + g", binomial, D)).coefficients)
