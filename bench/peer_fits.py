"""fastlogit and its CPU peers, as functions from a tolerance to a model."""

import importlib.metadata
import importlib.util
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]
#: A matrix in the form that one library takes.
NativeMatrix = Any
MAX_HESSIAN_DIMENSION = 20_000


@dataclass(frozen=True)
class Goal:
    c: float = 1
    l1_ratio: float = 0
    intercept: bool = True
    folds: int = 0
    order: str = "C"
    threads: int = 0  # 0 for all.
    positive_weight: float = 1

    def row_weights(self, y: Array) -> Array | None:
        if self.positive_weight == 1:
            return None
        return np.where(y == 1, self.positive_weight, 1).astype(y.dtype)  # glum takes one type only

    def objective(
        self, x: Array, y: Array, model: Array, row_weights: Array | None = None
    ) -> float:
        """In float64. `x` may also be a SciPy sparse matrix."""
        weights = model[:, :-1]
        penalty = (1 - self.l1_ratio) / 2 * np.sum(weights**2) + self.l1_ratio * np.abs(
            weights
        ).sum()
        total = float(penalty) / self.c
        step = 1 + 2**22 * len(y) // x.size
        for first in range(0, len(y), step):
            rows = slice(first, first + step)
            margins = x[rows].astype(np.float64) @ weights.T + model[:, -1]
            if len(model) == 1:
                margins = np.column_stack([np.zeros(len(margins)), margins])
            own = np.take_along_axis(margins, y[rows, None].astype(int), axis=1)
            losses = np.logaddexp.reduce(margins - own, axis=1)
            total += float(losses.sum() if row_weights is None else losses @ row_weights[rows])
        return total


@dataclass
class FitResult:
    #: A row of weights for each output, with the intercept last.
    model: Array
    passes: float | None = None
    upload_seconds: float = 0


def keep_matrix(x: Array) -> NativeMatrix:
    return x


@dataclass(frozen=True)
class Solver:
    name: str
    module: str
    #: The values of `Problem.get_kind` that it takes.
    kinds: str
    #: A tolerance of None means the default settings.
    fit: Callable[[NativeMatrix, Array, Goal, float | None], FitResult]
    #: The loosest tolerance worth trying, since each library has its own scale.
    max_tolerance: float = 0.1
    #: Puts the matrix in the form that `fit` takes, outside the timed region.
    convert: Callable[[Array], NativeMatrix] = keep_matrix
    #: Whether it forms a dense Hessian, which takes 3.2 GB for MAX_HESSIAN_DIMENSION coefficients.
    forms_hessian: bool = False
    #: Packages that take precedence in its process.
    site_directory: Path | None = None

    def is_installed(self) -> bool:
        if "newton-cd" in self.name and importlib.metadata.version("scikit-learn")[:4] == "1.9.":
            return False
        return importlib.util.find_spec(self.module) is not None


def weights_of(model: object) -> Array:
    weights, intercepts = (
        np.asarray(getattr(model, name), float) for name in ("coef_", "intercept_")
    )
    weights = np.atleast_2d(weights)
    return np.column_stack([weights, np.resize(intercepts, len(weights))])


def settings(goal: Goal, tolerance: float | None, name: str = "tol") -> dict[str, float]:
    stop = {} if tolerance is None else {name: tolerance, "max_iter": 10_000}
    return {"fit_intercept": goal.intercept, **stop}


def get_intercept_scaling(dual: bool) -> float:
    """A large constant column makes the intercept's penalty negligible, but slows a dual solver."""
    return 10.0 if dual else 100.0


def fit_fastlogit(
    device: str, x: Array, y: Array, goal: Goal, tolerance: float | None
) -> FitResult:
    from fastlogit import LogisticRegression

    model = LogisticRegression(
        C=goal.c,
        l1_ratio=goal.l1_ratio,
        device=device,
        n_jobs=goal.threads or None,
        **settings(goal, tolerance),
    ).fit(x, y, goal.row_weights(y))
    return FitResult(weights_of(model), model._pass_count, model._upload_seconds)


def fit_scikit_learn(
    solver: str, x: Array, y: Array, goal: Goal, tolerance: float | None
) -> FitResult:
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(
        solver=solver.removesuffix(" dual"),
        dual=solver.endswith(" dual"),
        C=goal.c,
        l1_ratio=goal.l1_ratio,
        intercept_scaling=get_intercept_scaling(solver.endswith(" dual")),
        **settings(goal, tolerance),
    )
    return FitResult(weights_of(model.fit(x, y, sample_weight=goal.row_weights(y))))


def scikit_learn_cv(solver: str, x: Array, y: Array, goal: Goal, jobs: int | None) -> Array:
    from sklearn.linear_model import LogisticRegressionCV

    model = LogisticRegressionCV(
        Cs=10, cv=goal.folds, scoring="neg_log_loss", solver=solver, n_jobs=jobs
    )
    return weights_of(model.fit(x, y, sample_weight=goal.row_weights(y)))


def fit_onedal(x: Array, y: Array, goal: Goal, tolerance: float | None) -> FitResult:
    from daal4py.sklearn.linear_model import LogisticRegression

    return FitResult(
        weights_of(
            LogisticRegression(solver="lbfgs", C=goal.c, **settings(goal, tolerance)).fit(
                x, y, sample_weight=goal.row_weights(y)
            )
        )
    )


def fit_glum(x: Array, y: Array, goal: Goal, tolerance: float | None) -> FitResult:
    from glum import GeneralizedLinearRegressor

    # glum's penalty is on the mean loss.
    model = GeneralizedLinearRegressor(
        family="binomial",
        alpha=1 / (goal.c * len(y)),
        l1_ratio=goal.l1_ratio,
        **settings(goal, tolerance, "gradient_tol"),
    )
    return FitResult(weights_of(model.fit(x, y, sample_weight=goal.row_weights(y))))


def fit_snap_ml(dual: bool, x: Array, y: Array, goal: Goal, tolerance: float | None) -> FitResult:
    from snapml import LogisticRegression

    model = LogisticRegression(
        regularizer=1 / goal.c,
        penalty="l1" if goal.l1_ratio == 1 else "l2",
        dual=dual,
        intercept_scaling=get_intercept_scaling(dual),
        n_jobs=goal.threads or len(os.sched_getaffinity(0)),
        **settings(goal, tolerance),
    )
    model.fit(x, y)
    return FitResult(weights_of(model))


def convert_for_liblinear(x: Array) -> NativeMatrix:
    """Its Python interface converts row by row, which is no part of the solver's time."""
    from liblinear.liblinear import problem
    from scipy.sparse import csr_matrix

    return problem(np.zeros(x.shape[0]), csr_matrix(x, dtype=np.float64), bias=1)


def fit_liblinear(rows: NativeMatrix, y: Array, goal: Goal, tolerance: float | None) -> FitResult:
    from liblinear.liblinearutil import train

    np.ctypeslib.as_array(rows.y, y.shape)[:] = 2 * y - 1  # Of -1 and 1, the weights are for 1.
    options = f"-q -s 0 -c {goal.c} -w1 {goal.positive_weight} -e {tolerance or 0.01}"
    # -R leaves the intercept out of the penalty.
    model = train(rows, options + (" -B 1 -R" if goal.intercept else ""))
    weights = np.ctypeslib.as_array(model.w, (model.nr_feature + goal.intercept,))
    return FitResult(np.append(weights, [] if goal.intercept else [0])[None])


def make_scikit_learn_solver(solver: str, kinds: str) -> Solver:
    fit = partial(fit_scikit_learn, solver)
    return Solver(
        f"scikit-learn {solver}", "sklearn", kinds, fit, 1, forms_hessian="cholesky" in solver
    )


FASTLOGIT = Solver("fastlogit", "fastlogit", "", partial(fit_fastlogit, "cpu"))
L2_KINDS = "dense wide sparse softmax sparse-softmax"
# Likely winners come first, so that the others time out early.
PEERS = [
    make_scikit_learn_solver("newton-cholesky", "dense"),
    Solver(
        "LIBLINEAR", "liblinear", "dense wide sparse", fit_liblinear, 0.1, convert_for_liblinear
    ),
    make_scikit_learn_solver("liblinear dual", "sparse"),
    make_scikit_learn_solver("newton-cg", L2_KINDS),
    make_scikit_learn_solver("lbfgs", L2_KINDS),
    # oneDAL fails with scikit-learn 1.10, so it has its own 1.9. Its tolerance is on the summed
    # gradient. On a CPU its other solvers are scikit-learn's.
    Solver(
        "oneDAL lbfgs",
        "daal4py",
        "dense wide softmax",
        fit_onedal,
        100,
        site_directory=Path(sys.prefix, "onedal"),
    ),
    make_scikit_learn_solver("newton-cd-gram", "l1"),
    make_scikit_learn_solver("newton-cd", "l1"),
    Solver("glum", "glum", "dense wide sparse l1", fit_glum, forms_hessian=True),
    Solver("Snap ML dual", "snapml", "dense wide sparse", partial(fit_snap_ml, True)),
    Solver("Snap ML primal", "snapml", "dense wide sparse l1", partial(fit_snap_ml, False)),
    make_scikit_learn_solver("liblinear", "l1"),
    make_scikit_learn_solver("saga", "l1"),
    make_scikit_learn_solver("newton-cholesky", "wide sparse softmax"),
]


def print_versions(solvers: list[Solver]) -> None:
    distributions = importlib.metadata.packages_distributions()
    for module in dict.fromkeys(solver.module for solver in solvers):
        found = [
            f"{name} {importlib.metadata.version(name)}" for name in distributions.get(module, [])
        ]
        print(", ".join(dict.fromkeys(found)) or f"{module} is not installed", flush=True)
