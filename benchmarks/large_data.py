"""A logistic fit to Parquet files several times larger than the workers' memory. It needs Linux and 4 GB of disk."""

import pickle
import re
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import dask.dataframe as dd
import numpy as np
from distributed import Client, LocalCluster
from harness import duration, frame, heading, line, outcomes, size

from statclf import binomial, glm, summary

FILES = 200
ROWS_A_FILE = 125_000
COLUMNS = 20
WORKERS = 2
LIMIT = 500e6
TRUTH = np.linspace(-0.5, 0.5, COLUMNS)


class WatchedClient(Client):
    """Notes how long each pass takes, and the size of what it returns."""

    passes = []

    def get(self, *args, **kwargs):
        start = time.perf_counter()
        result = super().get(*args, **kwargs)
        self.passes.append((time.perf_counter() - start, len(pickle.dumps(result))))
        return result


def write(path):
    rng = np.random.default_rng(int(path.stem))
    x = rng.normal(size=(ROWS_A_FILE, COLUMNS))
    frame(x, outcomes(rng, x @ TRUTH)).to_parquet(path, use_dictionary=False)


def peak_memory():
    """Not from `getrusage`, whose peak a worker inherits from the process that starts it."""
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def large_data():
    Path("/proc/self/clear_refs").write_text("5")  # forget the peak of earlier benchmarks
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.parquet") for number in range(FILES)]
        with ProcessPoolExecutor(WORKERS) as pool:
            list(pool.map(write, paths))
        on_disk = sum(path.stat().st_size for path in paths)
        options = {"threads_per_worker": 1, "memory_limit": LIMIT, "dashboard_address": "127.0.0.1:0"}
        with LocalCluster(n_workers=WORKERS, **options) as cluster, WatchedClient(cluster) as client:
            start = time.perf_counter()
            report = summary(glm("y ~ .", binomial, dd.read_parquet(folder)))
            repr(report)
            seconds = time.perf_counter() - start
            workers = client.run(peak_memory).values()
    estimates, errors = report.coefficients.to_numpy()[:, :2].T
    if not (np.abs(estimates - [0, *TRUTH]) < 5 * errors).all():
        raise SystemExit("The estimates are far from the coefficients that made the data.")
    times, sizes = np.transpose(WatchedClient.passes)
    heading(f"Logistic, {FILES * ROWS_A_FILE:,} × {COLUMNS} on Dask", "Quantity", "Measured")
    line("Files", f"{size(on_disk)} in {FILES} partitions")
    line("Workers' memory limit", f"{WORKERS} × {size(LIMIT)}")
    line("Fit and summary", f"{duration(seconds)}, in {len(times)} passes")
    line("A pass", f"{duration(np.median(times))} (median; the longest {duration(times.max())})")
    line("Peak resident memory of a worker", size(max(workers)))
    line("Peak resident memory of the client and scheduler", size(peak_memory()))
    line("Largest result of a pass", f"{sizes.max() / 1e3:.1f} kB")
