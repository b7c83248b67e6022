import matplotlib
import pytest
from matplotlib import pyplot


@pytest.fixture(autouse=True)
def without_windows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("Agg")
    yield
    pyplot.close("all")
