"""From what users pass to what the engine borrows."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from .lib import _core

Floats = NDArray[np.float64]
Labels = NDArray[np.generic]

_FLOATS = (np.float64, np.float32)
_DLPACK_CUDA = (2, 13)  # Device memory, and managed memory.
_LEGACY_DEFAULT_STREAM = 1


def _is_on_gpu(array: object) -> bool:
    return hasattr(array, "__dlpack_device__") and array.__dlpack_device__()[0] in _DLPACK_CUDA


def _detached(array: object) -> object:
    return array.detach() if hasattr(array, "requires_grad") and hasattr(array, "detach") else array


def on_host(vector: object) -> object:
    if not _is_on_gpu(vector):
        return _detached(vector)
    # PyTorch and CuPy refuse a silent copy, and each has its own way to ask for one.
    for method in ("cpu", "get"):
        if hasattr(vector, method):
            return getattr(_detached(vector), method)()
    return np.asarray(vector)


def checked_rows(estimator: BaseEstimator, x: object, *, fitting: bool) -> object:
    """Records or checks the features' number and names. The engine finds any NaN as it reads."""
    x = _detached(x)
    if _is_on_gpu(x):
        if len(getattr(x, "shape", ())) != 2:
            raise ValueError("X must have two dimensions")
        return validate_data(estimator, x, reset=fitting, skip_check_array=True)
    # scikit-learn's checks take longer than a small fit, and a plain array passes them all.
    named = hasattr(estimator, "feature_names_in_")
    if type(x) is np.ndarray and x.ndim == 2 and x.size > 0 and x.dtype in _FLOATS and not named:
        columns = x.shape[1]
        if fitting:
            estimator.n_features_in_ = columns
        if getattr(estimator, "n_features_in_", None) == columns:
            return x
    return validate_data(
        estimator,
        x,
        reset=fitting,
        accept_sparse="csr",
        dtype=_FLOATS,
        ensure_all_finite=False,
    )


def borrow(x: object) -> _core.Matrix:
    """Of rows that have been checked. It copies them only if their strides or order need it."""
    if isinstance(x, np.ndarray):
        try:
            return _core.Matrix.dense(x)
        except (TypeError, ValueError):
            return _core.Matrix.dense(np.array(x, order="C"))
    if hasattr(x, "__dlpack__"):
        # The owner makes that stream wait for its own work, and the engine waits for that stream.
        return _core.Matrix.dense(x.__dlpack__(stream=_LEGACY_DEFAULT_STREAM))
    rows = x if isinstance(x, sparse.csr_array | sparse.csr_matrix) else sparse.csr_array(x)
    if rows.shape[1] >= 2**31:
        raise ValueError("a sparse X has at most 2**31 - 1 columns")
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return _core.Matrix.sparse(
        np.ascontiguousarray(rows.data), rows.indices, rows.indptr, rows.shape[1]
    )


def _as_numbers(y: Labels) -> tuple[NDArray[np.floating], Labels | None]:
    """Floats in the order of the labels; and the classes, unless they are those very numbers."""
    if y.dtype in _FLOATS:
        return np.ascontiguousarray(y, dtype=y.dtype), None
    if y.dtype.kind in "biu" and int(y.min()) > -(2**24) and int(y.max()) < 2**24:
        return y.astype(np.float32), None
    # Hashing finds a few classes among many strings far sooner than sorting does.
    classes = np.sort(np.unique_values(y) if y.dtype != object else np.fromiter(set(y), object))
    return np.searchsorted(classes, y).astype(np.float32), classes


def _checked_labels(y: object, rows: int) -> Labels:
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None")
    labels: Labels = (
        y if type(y) is np.ndarray and y.ndim == 1 else column_or_1d(on_host(y), warn=True)
    )
    if len(labels) != rows:
        raise ValueError(
            f"Found input variables with inconsistent numbers of samples: {[rows, len(labels)]}"
        )
    # A regression's target shows in its first rows. The classes are checked later.
    head, kind = labels[:1000], labels.dtype.kind
    if kind not in "biu" and not (kind == "f" and np.isfinite(head).all() and not (head % 1).any()):
        check_classification_targets(check_array(head, ensure_2d=False, dtype=None, input_name="y"))
    return labels


@dataclass(frozen=True)
class Training:
    """Labelled rows, ready for the engine."""

    x: object
    y: Labels
    classes: Labels
    columns: int
    data: _core.Dataset
    threads: int | None
    weights: Floats | None = None

    @classmethod
    def of(
        cls,
        estimator: BaseEstimator,
        x: object,
        y: object,
        sample_weight: object,
        threads: int | None,
    ) -> Self:
        x = checked_rows(estimator, x, fitting=True)
        matrix = borrow(x)
        try:
            labels = _checked_labels(y, matrix.rows)
            numbers, classes = _as_numbers(labels)
        except TypeError as error:
            raise ValueError("y has missing labels, or mixes strings and numbers") from error
        if numbers[0] == numbers[-1] and (numbers == numbers[0]).all():
            raise ValueError(
                f"fit needs two classes, but the data contains only one class: {labels[0]!r}"
            )
        data = _core.Dataset(matrix, numbers, threads)
        if classes is None:
            values = np.array(data.classes, dtype=numbers.dtype)
            if (values % 1 != 0).any():
                check_classification_targets(values)
            classes = values.astype(labels.dtype)
        training = cls(x, labels, classes, matrix.columns, data, threads)
        return training if sample_weight is None else training.weighted(sample_weight)

    def weighted(self, sample_weight: object) -> Self:
        weights = np.asarray(on_host(sample_weight), dtype=np.float64)
        if weights.shape not in ((), self.y.shape):
            raise ValueError(f"sample_weight.shape == {weights.shape}, expected {self.y.shape}")
        weights = np.ascontiguousarray(np.broadcast_to(weights, self.y.shape))
        if weights[0] == 0 and not weights.any():
            raise ValueError("Sample weights must contain at least one non-zero number.")
        return replace(self, data=self.data.weighted(weights, self.threads), weights=weights)

    def positions(self) -> NDArray[np.intp]:
        """Of each row's class."""
        return np.searchsorted(self.classes, self.y)
