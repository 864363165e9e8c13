from collections.abc import Callable, Sequence
from numbers import Integral
from typing import ClassVar, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.model_selection import check_cv
from sklearn.utils._param_validation import Interval, StrOptions

from ._estimator import LogisticRegression
from ._inputs import Floats, Training, borrow
from ._solving import HAS_ALPHA, UNSET, ClassWeight, Solving, inverse

Rows = NDArray[np.intp]
Splits = list[tuple[Rows, Rows]]
_Element = TypeVar("_Element", bound=np.generic)


def _rows_at(x: object, rows: Rows) -> object:
    if type(x) is np.ndarray and x.flags.c_contiguous and rows.dtype != bool:
        return x.take(rows, axis=0)
    return x[rows]  # type: ignore[index]


def _fold_of_row(splits: Splits, rows: int) -> NDArray[np.int16] | None:
    """If each row is held out once, and trained on in every other split."""
    if not 2 <= len(splits) <= 1000 or sum(len(test) for _, test in splits) != rows:
        return None
    folds = np.full(rows, -1, dtype=np.int16)
    for fold, (train, test) in enumerate(splits):
        seen = np.zeros(rows, dtype=bool)
        seen[train] = seen[test] = True
        if len(train) + len(test) != rows or not seen.all():
            return None
        folds[test] = fold
    return folds if folds.min() == 0 else None


class LogisticRegressionCV(Solving):
    """scikit-learn's LogisticRegressionCV. All folds share each pass over the data.

    It differs from scikit-learn's as `fastlogit.LogisticRegression` does. By default its attributes
    have the shapes that the installed scikit-learn gives them.
    """

    _parameter_constraints: ClassVar[dict[str, list[object]]] = {
        **Solving._parameter_constraints,
        "alphas": [Interval(Integral, 1, None, closed="left"), "array-like"],
        "Cs": [Interval(Integral, 1, None, closed="left"), "array-like", UNSET],
        "l1_ratios": ["array-like", None, UNSET],
        "cv": ["cv_object"],
        "scoring": [StrOptions(set(get_scorer_names())), callable, None, UNSET],
        "refit": ["boolean"],
        "use_legacy_attributes": ["boolean", UNSET],
    }

    def __init__(
        self,
        *,
        alphas: int | Sequence[float] = 10,
        Cs: int | Sequence[float] = 10,
        l1_ratios: Sequence[float] | None = None,
        fit_intercept: bool = True,
        cv: object = None,
        dual: bool = False,
        penalty: str | None = "deprecated",
        scoring: str | Callable[..., float] | None = None,
        solver: str = "auto",
        tol: float = 1e-4,
        max_iter: int = 1000,
        class_weight: ClassWeight = None,
        n_jobs: int | None = None,
        verbose: int = 0,
        refit: bool = True,
        intercept_scaling: float = 1.0,
        random_state: object = None,
        use_legacy_attributes: bool | str = "deprecated",
        device: str = "auto",
    ) -> None:
        self.alphas = alphas
        self.Cs = Cs
        self.l1_ratios = l1_ratios
        self.fit_intercept = fit_intercept
        self.cv = cv
        self.dual = dual
        self.penalty = penalty
        self.scoring = scoring
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter
        self.class_weight = class_weight
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.refit = refit
        self.intercept_scaling = intercept_scaling
        self.random_state = random_state
        self.use_legacy_attributes = use_legacy_attributes
        self.device = device

    def fit(
        self, X: object, y: object, sample_weight: object = None, groups: object = None
    ) -> Self:
        """`groups` goes to the splitter."""
        rows = self._start_fit(X, y, sample_weight)
        self.classes_ = rows.classes
        by_alpha = self._set_grid()
        given: list[float | None] = [0.0 if HAS_ALPHA else None]
        if self.l1_ratios is not None and not isinstance(self.l1_ratios, str):
            given = list(self.l1_ratios)
        if not given or not all(0 <= (ratio or 0) <= 1 for ratio in given):
            raise ValueError(f"l1_ratios must be numbers between 0 and 1; got {self.l1_ratios!r}")
        ratios = np.array([self._penalty(1, ratio)[1] for ratio in given])
        splitter = check_cv(self.cv, rows.y, classifier=True)
        splits = [
            (np.asarray(train), np.asarray(test))
            for train, test in splitter.split(rows.x, rows.y, groups)
        ]

        # Each is by fold, then by L1 ratio, then by C.
        fits = [self._fit_paths(rows, splits, ratio) for ratio in ratios]
        paths, iterations = (np.stack(part, axis=1) for part in zip(*fits, strict=True))
        positions = rows.positions()
        # From 1.10 on, scikit-learn's scores count the class weights too.
        weights = self._final_weights(rows) if HAS_ALPHA and self.class_weight else rows.weights
        scores = np.stack(
            [
                self._scores(rows, positions, weights, test, path)
                for (_, test), path in zip(splits, paths, strict=True)
            ]
        )

        # Of equal scores the first wins, by C and then by ratio.
        if self.refit:
            at_c, at_ratio = np.divmod([scores.sum(axis=0).T.argmax()], len(ratios))
        else:
            at_c, at_ratio = np.divmod([fold.T.argmax() for fold in scores], len(ratios))
        c = inverse(self.alphas_[at_c].mean()) if by_alpha else self.Cs_[at_c].mean()
        self._chosen = float(c), float(ratios[at_ratio].mean())
        models = paths[np.arange(len(splits)), at_ratio, at_c].mean(axis=0)
        if self.refit:
            models = self._fit_one(rows, *self._penalty(*self._chosen), models).models
        self._set_models(models)
        self.l1_ratios_ = np.array(given)
        self._record(paths if self.fit_intercept else paths[..., :-1], scores, iterations)
        return self

    def _set_grid(self) -> bool:
        """Returns whether `alphas` is what sets it."""
        alphas_given, cs_given = (
            not isinstance(grid, str | int) or grid not in (10, "deprecated")
            for grid in (self.alphas, self.Cs)
        )
        if alphas_given and cs_given:
            raise ValueError("give alphas or Cs, but not both")
        grid = self.Cs if cs_given else self.alphas
        if isinstance(grid, int | np.integer):
            self.Cs_ = np.logspace(-4, 4, grid)
        else:
            self.Cs_ = np.array([float(each) if cs_given else inverse(each) for each in grid])
        if not (self.Cs_.size > 0 and (self.Cs_ >= 1e-100).all()):
            raise ValueError(f"each C, or 1 / alpha, must be at least 1e-100; got {grid!r}")
        self.alphas_ = np.array([inverse(c) for c in self.Cs_])
        return alphas_given or (HAS_ALPHA and not cs_given)

    def _fit_paths(
        self, rows: Training, splits: Splits, ratio: float
    ) -> tuple[Floats, NDArray[np.int32]]:
        grid, places = np.unique(self.Cs_, return_inverse=True)
        shape = (len(splits), -1, rows.columns + 1)
        folds = _fold_of_row(splits, len(rows.y))
        weighty = (rows.weights is None or rows.weights.all()) and all(self._class_factors(rows))
        if folds is not None and weighty and self.penalty is not None and np.isfinite(grid[-1]):
            path = self._train(
                rows, l1_ratio=ratio, fold_of_row=folds, folds=len(splits), grid=grid.tolist()
            ).path
            if not all(stage.converged for stage in path):
                self._warn("some folds' fits stopped short of their optimum; raise max_iter")
            models = np.stack([stage.models.reshape(shape) for stage in path], axis=1)
            counts = np.tile([stage.iterations for stage in path], (len(splits), 1))
        else:
            results = []
            for train, _ in splits:
                times = np.bincount(np.arange(len(rows.y))[train], minlength=len(rows.y))
                part = rows.weighted(times if rows.weights is None else times * rows.weights)
                start = None
                for c in grid:
                    results.append(self._fit_one(part, *self._penalty(c, ratio), start))
                    start = results[-1].models
            models = np.reshape(
                [result.models for result in results], (len(splits), len(grid), *shape[1:])
            )
            counts = np.reshape([result.iterations for result in results], (len(splits), -1))
        return models[:, places], counts[:, places].astype(np.int32)

    def _scores(
        self, rows: Training, positions: Rows, every_weight: Floats | None, test: Rows, path: Floats
    ) -> Floats:
        x = _rows_at(rows.x, test)
        weights = None if every_weight is None else every_weight[test]
        candidates = path.reshape(-1, *path.shape[2:])
        if self.scoring not in (None, "warn", "accuracy", "neg_log_loss"):
            scorer = get_scorer(self.scoring)
            candidate = LogisticRegression(device=self.device, n_jobs=self.n_jobs)
            candidate.classes_, candidate.n_features_in_ = rows.classes, rows.columns
            weighting = {} if weights is None else {"sample_weight": weights}
            scores = []
            for models in candidates:
                candidate._set_models(models)
                scores.append(scorer(candidate, x, rows.y[test], **weighting))
            return np.reshape(scores, path.shape[:2])

        # The usual scores take one read of the rows for all the candidates.
        truth = positions[test][:, None]
        margins = self._margins(candidates.reshape(-1, rows.columns + 1), borrow(x)).reshape(
            -1, candidates.shape[1]
        )
        if self.scoring == "neg_log_loss":
            chances = self._probabilities(margins).reshape(len(truth), len(candidates), -1)
            each = np.log(
                np.maximum(chances[np.arange(len(truth)), :, truth[:, 0]], np.finfo(float).eps)
            )
        else:
            each = self._likeliest(margins).reshape(len(truth), -1) == truth
        return np.reshape(np.average(each, axis=0, weights=weights), path.shape[:2])

    def _record(self, paths: Floats, scores: Floats, iterations: NDArray[np.int32]) -> None:
        self.alpha_: float | Floats
        self.C_: float | Floats
        self.l1_ratio_: float | Floats
        self.coefs_paths_: Floats | dict[object, Floats]
        self.scores_: Floats | dict[object, Floats]
        chosen = (inverse(self._chosen[0]), *self._chosen)
        legacy = self.use_legacy_attributes
        if HAS_ALPHA if isinstance(legacy, str) else not legacy:
            self.alpha_, self.C_, self.l1_ratio_ = chosen
            self.coefs_paths_, self.scores_, self.n_iter_ = paths, scores, iterations
            return

        # Those have an entry for each row of coefficients, and the ratios, if any, after the Cs.
        def arranged(array: NDArray[_Element]) -> NDArray[_Element]:
            return array[:, 0] if self.l1_ratios_[0] is None else array.swapaxes(1, 2)

        classes = self.classes_[-paths.shape[3] :]
        self.alpha_, self.C_, self.l1_ratio_ = (np.full(len(classes), each) for each in chosen)
        self.coefs_paths_ = {name: arranged(paths[:, :, :, k]) for k, name in enumerate(classes)}
        self.scores_ = dict.fromkeys(classes, arranged(scores))
        self.n_iter_ = arranged(iterations)[None]

    def score(self, X: object, y: object, sample_weight: object = None) -> float:
        """By `scoring`."""
        weighting = {} if sample_weight is None else {"sample_weight": sample_weight}
        scorer = get_scorer("accuracy" if self.scoring in (None, "warn") else self.scoring)
        return float(scorer(self, X, y, **weighting))

    def _plain_parameters(self) -> dict[str, object]:
        return self._shared_parameters(*self._chosen)
