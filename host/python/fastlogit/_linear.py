"""What a fitted estimator can do."""

import os
import tempfile
import warnings
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn import linear_model
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ._inputs import Floats, Labels, borrow, checked_rows
from .lib import _core


def _classes_from(names: list[str]) -> Labels:
    """A model file spells its classes, so they take the narrowest type that spells them so."""
    if {name.lower() for name in names} == {"false", "true"}:
        return np.array([name.lower() == "true" for name in names])
    for kind in (int, float):
        try:
            if all(str(kind(name)) in (name, f"{name}.0") for name in names):
                return np.array([kind(name) for name in names])
        except ValueError:
            continue
    return np.array(names, dtype=object)


class LinearClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    coef_: Floats
    intercept_: Floats
    classes_: Labels
    n_features_in_: int
    fit_intercept: bool
    device: str
    n_jobs: int | None
    # The file that it was loaded from, which says how a table becomes features.
    _stored: _core.Model | None = None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _threads(self) -> int | None:
        if self.n_jobs is None or self.n_jobs >= 0:
            return self.n_jobs
        return max(_core.default_threads() + 1 + self.n_jobs, 1)

    def _set_models(self, models: Floats) -> None:
        """The engine has a row for each model: its weights, and then its intercept."""
        rows = models.reshape(-1, self.n_features_in_ + 1)
        self.coef_, self.intercept_ = rows[:, :-1].copy(), rows[:, -1].copy()

    def _models(self) -> Floats:
        if not hasattr(self, "coef_"):
            check_is_fitted(self, "coef_")
        weights = self.coef_.toarray() if hasattr(self.coef_, "toarray") else self.coef_
        models = np.empty((len(weights), len(weights[0]) + 1))
        models[:, :-1], models[:, -1] = weights, self.intercept_
        return models

    def _matrix(self, x: object) -> _core.Matrix:
        stored = self._stored
        if stored is not None and isinstance(x, str | os.PathLike):
            data = stored.encode(os.fspath(x), False)
        elif (
            stored is not None
            and stored.named
            and list(getattr(x, "columns", stored.features)) != stored.features
        ):
            # The program's reader knows the rules for levels and gaps.
            with tempfile.NamedTemporaryFile(prefix="X-", suffix=".csv") as file:
                if hasattr(x, "to_csv"):
                    x.to_csv(file.name, index=False)
                elif hasattr(x, "write_csv"):
                    x.write_csv(file.name)
                data = stored.encode(file.name, True)
        else:
            return borrow(checked_rows(self, x, fitting=False))
        for note in _core.notes_of(data):
            warnings.warn(note, stacklevel=2)
        return _core.matrix_of(data)

    def _margins(self, models: Floats, x: _core.Matrix) -> Floats:
        if x.columns != models.shape[1] - 1:
            raise ValueError(f"X has {x.columns} features, and coef_ has {models.shape[1] - 1}")
        margins = np.empty((x.rows, len(models)))
        x.write_margins(models, margins, self.device, self._threads())
        return margins

    def _probabilities(self, margins: Floats) -> Floats:
        out = margins if margins.shape[1] > 1 else np.empty((len(margins), 2))
        _core.write_probabilities(margins, out.shape[1], out, self._threads())
        return out

    @staticmethod
    def _likeliest(margins: Floats) -> NDArray[np.integer]:
        best: NDArray[np.integer] = (
            (margins[:, 0] > 0).view(np.uint8) if margins.shape[1] == 1 else margins.argmax(axis=1)
        )
        return best

    def decision_function(self, X: object) -> Floats:
        """The log-odds of the second class, or with three or more a score for each."""
        margins = self._margins(self._models(), self._matrix(X))
        return margins[:, 0] if margins.shape[1] == 1 else margins

    def predict(self, X: object) -> Labels:
        """Each row's likeliest class."""
        best = self._likeliest(self._margins(self._models(), self._matrix(X)))
        return np.take(self.classes_, best)

    def predict_proba(self, X: object) -> Floats:
        """A column for each of `classes_`."""
        return self._probabilities(self._margins(self._models(), self._matrix(X)))

    def predict_log_proba(self, X: object) -> Floats:
        """The logarithm of `predict_proba`."""
        return np.log(self.predict_proba(X))

    def sparsify(self) -> Self:
        """Makes `coef_` a sparse matrix."""
        self.coef_ = sparse.csr_matrix(self._models()[:, :-1])
        return self

    def densify(self) -> Self:
        """Makes `coef_` an array."""
        self._set_models(self._models())
        return self

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model file that `load` and the program read."""
        models = self._models()
        names = getattr(self, "feature_names_in_", None)
        model = self._stored or _core.Model(
            models.shape[1] - 1, None if names is None else list(names)
        )
        model.save(os.fspath(path), [str(name) for name in self.classes_], models)

    def _load(self, path: str | os.PathLike[str]) -> Self:
        stored = _core.Model.load(os.fspath(path))
        if not stored.classes:
            raise ValueError(f"{path} holds a least-squares model, and not a classifier")
        if stored.interrupted:
            warnings.warn(f"{path}: this model's fit was interrupted", stacklevel=3)
        self._stored = stored
        self.n_features_in_ = len(stored.features)
        if stored.named:
            self.feature_names_in_ = np.array(stored.features, dtype=object)
        # scikit-learn's metrics take the classes to be sorted, which --positive can undo.
        classes = _classes_from(stored.classes)
        order = np.argsort(classes)
        self.classes_ = classes[order]
        models = stored.models.reshape(-1, self.n_features_in_ + 1)
        self._set_models(models[order] if len(order) > 2 else models * (order[1] - order[0]))
        return self

    def _plain_parameters(self) -> dict[str, object]:
        raise NotImplementedError

    def to_sklearn(self) -> linear_model.LogisticRegression:
        """A fitted scikit-learn estimator that gives the same probabilities."""
        models = self._models()
        plain = linear_model.LogisticRegression(**self._plain_parameters())
        plain.coef_, plain.intercept_ = models[:, :-1].copy(), models[:, -1].copy()
        plain.n_iter_ = np.array([np.max(getattr(self, "n_iter_", 0))], dtype=np.int32)
        for name in ("classes_", "n_features_in_", "feature_names_in_"):
            if hasattr(self, name):
                setattr(plain, name, getattr(self, name))
        return plain
