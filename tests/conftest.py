import sys

import numpy as np
import pytest
from project import BUILD, lanekit

# The package's source lacks its native module, which the build has.
sys.path.insert(0, str(BUILD / "python"))


@pytest.fixture
def compute(tmp_path):
    """Saves each array among the arguments, and passes its file."""

    def compute(*arguments, status=0):
        words = list(arguments)
        for i, word in enumerate(arguments):
            if isinstance(word, np.ndarray):
                words[i] = tmp_path / f"{i}.npy"
                np.save(words[i], word)
        done = lanekit("run", *words, "-o", tmp_path / "out.npy", status=status)
        return done.stderr if status else np.load(tmp_path / "out.npy")

    return compute


def pytest_sessionfinish(session):
    """CTest sees a file as one test, so a file that skipped anything must not look passed."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.exitstatus == 0 and reporter.stats.get("skipped"):
        session.exitstatus = 77
