"""Compares fastlogit's objective with tightly converged peers' on public data sets.

    bench/agreement FOLDER      FOLDER holds libsvm/ and tables/, as for the tests

Both objectives are worked out here, from the weights. It exits 1 if fastlogit's is above a peer's
by more than 1e-8. A peer that far above fastlogit's has not converged, and is marked.
"""

import json
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from peer_fits import Array, Goal, weights_of
from scipy.optimize import Bounds, minimize
from scipy.special import log_softmax
from sklearn.datasets import load_svmlight_file
from sklearn.linear_model import LogisticRegression

PROGRAM = str(Path(__file__).resolve().parent.parent / "build" / "bin" / "fastlogit")
FILES = [
    "libsvm/heart_scale",
    "libsvm/agaricus.txt.train",
    "libsvm/a9a",
    "tables/adult.data",
    "tables/iris.csv",
    "tables/optdigits.tra",
]
LIMIT = 1e-8


@dataclass
class Case:
    arguments: list[str]
    x: pd.DataFrame  # Its columns have the names of fastlogit's features.
    y: Array
    weights: Array


def load(path: str, weighted: bool, folder: str) -> Case:
    """A table gets row weights. LIBSVM text has no column for them, so it gets class weights."""
    if "libsvm" in path:
        rows, labels = load_svmlight_file(path, zero_based=False)
        x = pd.DataFrame(rows.toarray(), columns=[str(j + 1) for j in range(rows.shape[1])])
        y = (labels > 0).astype(float)
        options = ["--class-weight", "1=2.5"] if weighted else []
        return Case([path, *options], x, y, 1 + 1.5 * weighted * y)
    table = pd.read_csv(path, header=None, skipinitialspace=True).replace("?", "(missing)")
    table.columns = [f"column{j + 1}" for j in range(table.shape[1])]
    weights = 1 + weighted * (np.arange(len(table)) % 4) / 2
    table.replace("(missing)", "?").assign(weight=weights).to_csv(f"{folder}/t.csv", index=False)
    x = pd.get_dummies(table.iloc[:, :-1], prefix_sep="=").astype(float)
    y = np.unique(table.iloc[:, -1], return_inverse=True)[1].astype(float)
    return Case([f"{folder}/t.csv", "--weights", "weight"], x, y, weights)


def scikit_learn(case: Case, l1_ratio: float, **options: object) -> Array:
    model = LogisticRegression(l1_ratio=l1_ratio, **options)
    return weights_of(model.fit(case.x.to_numpy(), case.y, sample_weight=case.weights))


def bounded_lbfgs(case: Case, l1_ratio: float) -> Array:
    """SciPy's L-BFGS-B, on the positive and negative parts of the standardised weights."""
    raw = case.x.to_numpy()
    scale = 1 / np.maximum(raw.std(axis=0), 0.01)
    x = np.column_stack([(raw - raw.mean(axis=0)) * scale, np.ones(len(raw))])
    targets = np.eye(int(case.y.max()) + 1)[case.y.astype(int)]
    models = 1 if targets.shape[1] == 2 else targets.shape[1]
    unit = np.append(scale, 0)

    def objective(parts: Array) -> tuple[float, Array]:
        up, down = parts.reshape(2, models, -1)
        margins = np.pad(x @ (up - down).T, ((0, 0), (int(models == 1), 0)))
        logs = log_softmax(margins, axis=1)
        slope = (case.weights[:, None] * (np.exp(logs) - targets))[:, -models:].T @ x
        weights = (up - down) * unit
        value = -case.weights @ (logs * targets).sum(axis=1) + (1 - l1_ratio) / 2 * np.sum(
            weights**2
        )
        slope += (1 - l1_ratio) * weights * unit
        value += l1_ratio * np.sum((up + down) * unit)
        return value, np.stack([l1_ratio * unit + slope, l1_ratio * unit - slope]).ravel()

    start = np.zeros(2 * models * x.shape[1])
    limits = {"ftol": 0, "gtol": 0, "maxiter": 20_000, "maxfun": 20_000, "maxcor": 30}
    found = minimize(
        objective, start, jac=True, method="L-BFGS-B", bounds=Bounds(0), options=limits
    )
    up, down = found.x.reshape(2, models, -1)
    weights = (up - down)[:, :-1] * scale
    return np.column_stack([weights, (up - down)[:, -1] - weights @ raw.mean(axis=0)])


def peers(file: str, case: Case, l1_ratio: float) -> Iterator[tuple[str, bool, Array]]:
    """Each with whether it has an intercept. LIBLINEAR would penalise one."""
    fit = partial(scikit_learn, case, l1_ratio)
    if l1_ratio == 0:
        yield "newton-cholesky", True, fit(solver="newton-cholesky", tol=1e-13)
    if "adult" in file or "optdigits" in file:  # Unscaled, so saga would take hours.
        yield "SciPy L-BFGS-B", True, bounded_lbfgs(case, l1_ratio)
    elif l1_ratio > 0:
        yield "saga", True, fit(solver="saga", tol=1e-8, max_iter=500 if "a9a" in file else 500_000)
    if case.y.max() == 1 and l1_ratio in (0, 1):
        yield (
            "LIBLINEAR",
            False,
            fit(solver="liblinear", tol=1e-10, fit_intercept=False, max_iter=100),
        )


def compare(case: Case, l1_ratio: float, intercept: bool, theirs: Array) -> list[float]:
    options = ["--json", "--l1-ratio", str(l1_ratio)] + ([] if intercept else ["--no-intercept"])
    summary = json.loads(subprocess.check_output([PROGRAM, "train", *case.arguments, *options]))
    weights = pd.DataFrame(summary["coefficients"], columns=summary["features"])[case.x.columns]
    ours = np.column_stack([weights, summary["intercepts"]])
    goal = Goal(l1_ratio=l1_ratio)
    return [
        goal.objective(case.x.to_numpy(), case.y, model, case.weights) for model in (ours, theirs)
    ]


def main() -> int:
    warnings.simplefilter("ignore")
    failed = False
    with tempfile.TemporaryDirectory() as folder:
        for file, weighted, l1_ratio in product(FILES, (False, True), (0, 0.5, 1)):
            case = load(f"{sys.argv[1]}/{file}", weighted, folder)
            for name, intercept, peer in peers(file, case, l1_ratio):
                ours, theirs = compare(case, l1_ratio, intercept, peer)
                excess = ours / theirs - 1
                failed |= not excess <= LIMIT
                verdict = (
                    "ok" if abs(excess) <= LIMIT else "peer is short" if excess < 0 else "FAILED"
                )
                row = f"{file:26} {'weighted' * weighted:8} l1 {l1_ratio:<3} {name:15}"
                print(f"{row} {theirs:<19.14g} {excess:+.1e} {verdict}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
