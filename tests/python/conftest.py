import subprocess
import sys

import numpy as np
import pytest


@pytest.fixture(scope="session")
def rows():
    """Makes unscaled rows, and labels that depend on them."""

    def make(count=400, features=6, classes=2, dtype=np.float64):
        random = np.random.default_rng(count + features)
        x = random.normal(size=(count, features))
        y = (
            x @ random.normal(size=(features, classes)) + random.gumbel(size=(count, classes))
        ).argmax(axis=1)
        return (x * np.geomspace(0.3, 5, features) + 1).astype(dtype), y

    return make


@pytest.fixture
def program(tmp_path):
    """Runs the wheel's program, or another, in a scratch folder."""

    def run(*arguments, status=0, start=None):
        start = start or [sys.executable, "-m", "fastlogit"]
        done = subprocess.run(
            [*start, *map(str, arguments)], cwd=tmp_path, capture_output=True, text=True
        )
        assert done.returncode == status, done.stderr
        return done.stdout if status == 0 else done.stderr

    return run
