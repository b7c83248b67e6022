import forked
import pytest

from statclf.porting.check import sides


@pytest.fixture(autouse=True)
def fork_sessions(request, monkeypatch):
    """A check forks its session, which is quick, unless the test is marked `new_interpreter`."""
    if forked.IS_POSSIBLE and not request.node.get_closest_marker("new_interpreter"):
        monkeypatch.setattr(sides, "subprocess", forked.Subprocess)
