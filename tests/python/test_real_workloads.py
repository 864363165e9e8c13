"""Reduced versions of bench/real's workloads, which `bench/real_workloads.py --reduced` writes."""

import json
import os
from pathlib import Path

import fastlogit
import numpy as np
import pytest
from scipy import sparse
from scipy.special import log_softmax
from sklearn.datasets import dump_svmlight_file
from sklearn.linear_model import LogisticRegression

C = {"shirt": 1, "fashion": 1, "probe": 10, "flights": 1, "news": 10, "topics": 10, "tagging": 1}


def compute_objective(model, x, y, c):
    margins = x.astype(np.float64) @ model.coef_.T + model.intercept_
    if margins.shape[1] == 1:
        margins = np.hstack([0 * margins, margins])
    return np.sum(model.coef_**2) / (2 * c) - log_softmax(margins, 1)[np.arange(len(y)), y].sum()


@pytest.fixture(scope="module", params=C)
def workload(request):
    """The matrix's path, the matrix, the labels, C, and the optimum by a float64 Newton method."""
    if "FASTLOGIT_REAL_DATA" not in os.environ:
        pytest.skip("needs FASTLOGIT_REAL_DATA")
    directory, name = Path(os.environ["FASTLOGIT_REAL_DATA"]), request.param
    (path,) = directory.glob(f"{name}.x.*")
    x = np.load(path) if path.suffix == ".npy" else sparse.load_npz(path)
    y = np.load(directory / f"{name}.y.npy")
    newton = LogisticRegression(C=C[name], solver="newton-cg", tol=1e-10)
    optimum = compute_objective(newton.fit(x.astype(np.float64), y), x, y, C[name])
    return path, x, y, C[name], optimum


@pytest.fixture
def device():
    return "cuda" if "cuda:0" in fastlogit.devices() else "cpu"


def test_estimator_reaches_the_optimum(workload, device):
    _, x, y, c, optimum = workload
    model = fastlogit.LogisticRegression(C=c, device=device).fit(x, y)
    assert compute_objective(model, x, y, c) == pytest.approx(optimum, rel=1e-7)


def test_program_reaches_the_optimum(workload, program, tmp_path):
    path, x, y, c, optimum = workload
    arguments = [path, "--label-file", str(path).replace(".x.", ".y.")]
    if sparse.issparse(x):
        arguments = [tmp_path / "rows.txt"]
        dump_svmlight_file(x, y, str(arguments[0]), zero_based=False)
    summary = json.loads(program("train", *arguments, "-C", c, "--device", "cpu", "--json"))
    assert summary["objective"] == pytest.approx(optimum, rel=1e-6)
