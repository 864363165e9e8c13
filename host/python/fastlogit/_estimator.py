import math
import os
from numbers import Real
from typing import ClassVar, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import check_is_fitted

from ._solving import UNSET, ClassWeight, Solving, inverse
from ._summary import Summary


class LogisticRegression(Solving):
    """scikit-learn's LogisticRegression, fitted to its optimum by fastlogit's engine.

    The parameters and attributes are scikit-learn's, but for these.

    Parameters
    ----------
    alpha, C : float
        Either sets the penalty, with C = 1 / alpha.
    device : "auto", "cpu", "cuda", "cuda:N" or "reference"
        "auto" picks by the estimated time, and leaves a CUDA array on its GPU.
    n_jobs : int or None
        CPU threads. None means all that the process may use.
    max_iter : int
        1,000 by default, so that hard problems converge too.
    solver, dual, intercept_scaling, random_state
        These have no effect. One solver serves every penalty, and never penalises the intercept.
    """

    _parameter_constraints: ClassVar[dict[str, list[object]]] = {
        **Solving._parameter_constraints,
        "alpha": [Interval(Real, 0, 1e100, closed="both")],
        "C": [Interval(Real, 1e-100, math.inf, closed="both"), UNSET],
        "l1_ratio": [Interval(Real, 0, 1, closed="both"), None],
        "warm_start": ["boolean"],
    }

    def __init__(
        self,
        penalty: str | None = "deprecated",
        *,
        alpha: float = 1.0,
        C: float = 1.0,
        l1_ratio: float | None = 0.0,
        dual: bool = False,
        tol: float = 1e-4,
        fit_intercept: bool = True,
        intercept_scaling: float = 1,
        class_weight: ClassWeight = None,
        random_state: object = None,
        solver: str = "auto",
        max_iter: int = 1000,
        verbose: int = 0,
        warm_start: bool = False,
        n_jobs: int | None = None,
        device: str = "auto",
    ) -> None:
        self.penalty = penalty
        self.alpha = alpha
        self.C = C
        self.l1_ratio = l1_ratio
        self.dual = dual
        self.tol = tol
        self.fit_intercept = fit_intercept
        self.intercept_scaling = intercept_scaling
        self.class_weight = class_weight
        self.random_state = random_state
        self.solver = solver
        self.max_iter = max_iter
        self.verbose = verbose
        self.warm_start = warm_start
        self.n_jobs = n_jobs
        self.device = device

    def _strength(self) -> tuple[float, float]:
        c_given = self.C not in (1, "deprecated")
        if c_given and self.alpha != 1:
            raise ValueError("give alpha or C, which is 1 / alpha, but not both")
        return self._penalty(self.C if c_given else inverse(self.alpha), self.l1_ratio)

    def fit(self, X: object, y: object, sample_weight: object = None) -> Self:
        """X may be an array in either order, a sparse matrix, a frame, or a CUDA array."""
        start = self._models() if self.warm_start and hasattr(self, "coef_") else None
        rows = self._start_fit(X, y, sample_weight)
        c, l1_ratio = self._strength()
        result = self._fit_one(rows, c, l1_ratio, start, statistics=math.isinf(c))
        self.classes_ = rows.classes
        self._set_models(result.models)
        self.n_iter_ = np.array([result.iterations], dtype=np.int32)
        self._pass_count, self._upload_seconds = result.passes, result.upload_seconds
        self._statistics = None
        if math.isinf(c) and len(self.classes_) > 2:
            # Only differences between classes count, and scikit-learn's weights sum to 0.
            self._set_models(self._models() - self._models().mean(axis=0))
        if math.isinf(c):
            names = list(getattr(self, "feature_names_in_", (f"x{j}" for j in range(rows.columns))))
            self._statistics = result.statistics(names, [str(name) for name in self.classes_])
        return self

    def summary(self, X: object = None, y: object = None, sample_weight: object = None) -> Summary:
        """Standard errors, tests and intervals, which hold only without a penalty.

        After a fit with `C=np.inf` it needs no arguments. Given rows, it fits them with no penalty,
        and leaves this estimator as it is.
        """
        if X is not None:
            unpenalised: LogisticRegression = clone(self).set_params(alpha=0, C=1.0)
            return unpenalised.fit(X, y, sample_weight).summary()
        check_is_fitted(self, "coef_")
        statistics = getattr(self, "_statistics", None)
        if statistics is None:
            raise ValueError(
                "standard errors need a fit with no penalty, of at most 4,096 features × classes "
                "and 100 classes: fit with C=np.inf, or call summary(X, y)"
            )
        return Summary.of(*statistics)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Reads a model file. The estimator then also takes a table's path, or its raw frame."""
        return cls()._load(path)

    def _plain_parameters(self) -> dict[str, object]:
        return self._shared_parameters(*self._strength())


load = LogisticRegression.load
