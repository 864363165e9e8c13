"""fastlogit beside another package's libgomp, such as PyTorch's, in either import order."""

import importlib.util
import subprocess
import sys

import pytest

# As PyTorch does, this loads libgomp into the global scope. It then starts that runtime's threads.
LOAD_LIBGOMP = """
import ctypes
gomp = ctypes.CDLL("libgomp.so.1", ctypes.RTLD_GLOBAL)
gomp.GOMP_parallel(ctypes.CDLL(None).getpid, None, 2, 0)
"""
IMPORT_TORCH = """
import torch
torch.set_num_threads(2)
assert torch.ones(1 << 22).exp().sum() > 0
"""
FIT = """
import numpy as np
from fastlogit import LogisticRegression
x = np.random.default_rng(0).normal(size=(200_000, 8))
def fit():
    return LogisticRegression(n_jobs=2, device="cpu").fit(x, x[:, 0] + x[:, 1] > x[:, 2] ** 2).coef_
expected = fit()
"""
FIT_AFTER_FORK = """
import os, signal
if os.fork() == 0:
    signal.alarm(60)  # A thread pool that was inherited through fork() deadlocks.
    os._exit(0 if np.array_equal(fit(), expected) else 1)
assert os.wait()[1] == 0
"""


@pytest.mark.parametrize("fastlogit_first", [False, True])
@pytest.mark.parametrize("other_package", ["libgomp", "torch"])
def test_fits_before_and_after_fork(other_package, fastlogit_first):
    if other_package == "torch" and not importlib.util.find_spec("torch"):
        pytest.skip("needs PyTorch")
    other = IMPORT_TORCH if other_package == "torch" else LOAD_LIBGOMP
    program = (FIT + other if fastlogit_first else other + FIT) + FIT_AFTER_FORK
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
