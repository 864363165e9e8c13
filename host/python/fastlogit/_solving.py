"""scikit-learn's parameters, as the engine's options."""

import math
import warnings
from collections.abc import Mapping
from functools import partial
from numbers import Integral, Real
from typing import ClassVar

import numpy as np
import sklearn
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils._param_validation import Hidden, Interval, StrOptions

from ._inputs import Floats, Training
from ._linear import LinearClassifier
from .lib import _core

ClassWeight = Mapping[object, float] | str | None
Options = dict[str, object]

#: Of the mean weight. It moves the objective by less than the tolerance does.
_NEGLIGIBLE = 1e-12


#: Version 1.10 put `alpha` in the place of `C`, and changed the shapes of the CV attributes.
HAS_ALPHA = tuple(int(part) for part in sklearn.__version__.split(".")[:2]) >= (1, 10)

#: What scikit-learn's `get_params` gives for a parameter that was left alone.
UNSET = Hidden(StrOptions({"deprecated", "warn"}))


def inverse(strength: float) -> float:
    return math.inf if strength == 0 else 1 / strength


def gap_for(tol: float, single: bool) -> float:
    """scikit-learn's `tol` bounds a gradient, and the gap to the optimum goes with its square."""
    return min(max(tol**2 / 100, 1e-12 if single else 1e-15), 1e-4)


class Solving(LinearClassifier):
    penalty: str | None
    tol: float
    class_weight: ClassWeight
    max_iter: int
    verbose: int

    _parameter_constraints: ClassVar[dict[str, list[object]]] = {
        "penalty": [
            StrOptions({"l1", "l2", "elasticnet"}),
            None,
            UNSET,
        ],
        "tol": [Interval(Real, 0, None, closed="left")],
        "fit_intercept": ["boolean"],
        "class_weight": [dict, StrOptions({"balanced"}), None],
        "solver": [
            StrOptions(
                {
                    "auto",
                    "lbfgs",
                    "liblinear",
                    "newton-cd",
                    "newton-cd-gram",
                    "newton-cg",
                    "newton-cholesky",
                    "sag",
                    "saga",
                }
            )
        ],
        "max_iter": [Interval(Integral, 0, None, closed="left")],
        "verbose": ["verbose"],
        "n_jobs": [
            None,
            Interval(Integral, None, -1, closed="right"),
            Interval(Integral, 1, 1024, closed="both"),
        ],
        "device": [str],
    }

    def _penalty(self, c: float, l1_ratio: float | None) -> tuple[float, float]:
        """A `penalty` that is given overrides both."""
        if self.penalty is None or math.isinf(c):
            return math.inf, 0.0
        if self.penalty == "elasticnet" and l1_ratio is None:
            raise ValueError("l1_ratio must be specified when penalty is elasticnet.")
        return float(c), {"l1": 1.0, "l2": 0.0}.get(self.penalty, float(l1_ratio or 0))

    def _class_factors(self, rows: Training) -> list[float]:
        if not isinstance(self.class_weight, dict):
            return []
        classes = rows.classes.tolist()
        unweighted = [name for name in classes if name not in self.class_weight]
        # A fold may lack a class that has a weight, but a slip of the pen leaves one without.
        if unweighted and len(classes) - len(unweighted) != len(self.class_weight):
            raise ValueError(f"The classes, {unweighted}, are not in class_weight")
        return [self.class_weight.get(name, 1.0) for name in classes]

    def _train(self, rows: Training, **more: object) -> _core.TrainResult:
        factors = self._class_factors(rows)
        options: Options = {
            "fit_intercept": bool(self.fit_intercept),
            "tolerance": gap_for(self.tol, "32" in str(getattr(rows.x, "dtype", ""))),
            "max_iterations": int(self.max_iter),
            "device": self.device,
            "threads": self._threads(),
            "balanced": self.class_weight == "balanced",
            "class_factors": list(zip(rows.data.classes, factors, strict=False)),
            **more,
        }
        show = partial(print, flush=True) if self.verbose else None
        result = rows.data.train(options, show)
        if len(result.classes) < len(rows.classes):
            # The engine leaves out a class that has no weight, and scikit-learn keeps its column.
            options |= {"balanced": False, "class_factors": [], "statistics": False}
            result = rows.weighted(self._weights_for_all_classes(rows)).data.train(options, show)
        if self.verbose:
            print(f"{result.status} after {result.passes:.1f} passes on {result.device}")
        return result

    def _final_weights(self, rows: Training) -> Floats:
        positions, factors = rows.positions(), self._class_factors(rows)
        weights = np.ones(len(positions)) if rows.weights is None else rows.weights
        totals = np.bincount(positions, weights)
        if self.class_weight == "balanced":
            factors = [totals.sum() / np.count_nonzero(totals) / (total or 1) for total in totals]
        final: Floats = weights * np.take(factors or np.ones(len(totals)), positions)
        return final

    def _weights_for_all_classes(self, rows: Training) -> Floats:
        positions, weights = rows.positions(), self._final_weights(rows)
        absent = np.bincount(positions, weights) == 0
        weights[absent[positions]] = _NEGLIGIBLE * weights.mean()
        return weights

    def _fit_one(
        self,
        rows: Training,
        c: float,
        l1_ratio: float,
        start: Floats | None,
        *,
        statistics: bool = False,
    ) -> _core.TrainResult:
        more: Options = {} if start is None else {"start": start}
        result = self._train(rows, c=c, l1_ratio=l1_ratio, statistics=statistics, **more)
        if result.status == "separable":
            self._warn("the classes are separable, so no finite weights are best; give a finite C")
        elif result.status != "converged":
            advice = (
                "raise max_iter"
                if result.iterations >= self.max_iter
                else "rounding allows no more progress, so try float64, a smaller C or a larger tol"
            )
            distance = "still" if result.gap is None else f"an estimated {result.gap:.1e}"
            self._warn(f"the objective is {distance} above its optimum; {advice}")
        return result

    @staticmethod
    def _warn(why: str) -> None:
        warnings.warn(f"fastlogit failed to converge: {why}", ConvergenceWarning, stacklevel=4)

    def _start_fit(self, x: object, y: object, sample_weight: object) -> Training:
        self._validate_params()
        rows = Training.of(self, x, y, sample_weight, self._threads())
        self.__dict__.pop("_stored", None)
        return rows

    def _shared_parameters(self, c: float, l1_ratio: float) -> dict[str, object]:
        shared = ("fit_intercept", "class_weight", "tol", "max_iter")
        return {
            **({"alpha": inverse(c)} if HAS_ALPHA else {"C": c}),
            "l1_ratio": l1_ratio,
            "solver": "saga" if l1_ratio > 0 else "lbfgs",
            **{name: getattr(self, name) for name in shared},
        }
