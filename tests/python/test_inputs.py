"""Each kind of input gives the fit that a plain array does."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from fastlogit import LogisticRegression
from scipy import sparse


def unsorted(x):
    rows = sparse.csr_array(x[:, ::-1])
    return sparse.csr_array(
        (rows.data, x.shape[1] - 1 - rows.indices.astype(np.int64), rows.indptr.astype(np.int64))
    )


def misaligned(x):
    copy = np.ndarray(x.shape, x.dtype, bytearray(x.nbytes + 1), offset=1)
    copy[:] = x
    return copy


@pytest.mark.parametrize("classes", [2, 6])
@pytest.mark.parametrize("features", [1, 11])
@pytest.mark.parametrize(
    "form",
    [
        np.asfortranarray,
        np.ndarray.tolist,
        sparse.csr_matrix,
        sparse.csc_array,
        sparse.coo_array,
        pd.DataFrame,
        pl.DataFrame,
        unsorted,
        misaligned,
        lambda x: np.repeat(x, 2, axis=1)[:, ::2],
        lambda x: np.repeat(x, 2, axis=0)[::2],
        lambda x: x[::-1].copy()[::-1],
        lambda x: x.astype(">f8"),
    ],
)
def test_forms(rows, form, features, classes):
    x, y = rows(403, features, classes)
    model = LogisticRegression().fit(form(x), pd.Series(y))
    expected = LogisticRegression().fit(x, y).to_sklearn()
    np.testing.assert_allclose(model.predict_proba(form(x)), expected.predict_proba(x), rtol=1e-9)
    np.testing.assert_array_equal(model.predict(form(x)), expected.predict(x))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_mapped_array_is_not_copied(rows, tmp_path, dtype, order):
    x, y = rows(20_000, 64, dtype=dtype)
    np.save(tmp_path / "x.npy", np.asarray(x, order=order))
    mapped = np.load(tmp_path / "x.npy", mmap_mode="r")
    model = LogisticRegression().fit(x, y)
    tracemalloc.start()
    chances = LogisticRegression().fit(mapped, y).predict_proba(mapped)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 4
    np.testing.assert_allclose(chances, model.predict_proba(x), atol=1e-4)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_frames_names_are_kept_and_checked(rows, frame):
    x, y = rows(features=2)
    model = LogisticRegression().fit(frame({"a": x[:, 0], "b": x[:, 1] > 1}), y)
    assert model.feature_names_in_.tolist() == ["a", "b"]
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame({"b": x[:, 1], "a": x[:, 0]}))


def test_bad_values_are_named(rows):
    x, y = rows()
    model = LogisticRegression().fit(x, y)
    for labels, message in [
        (np.where(np.arange(400) == 7, None, y.astype(str)), "missing|Unknown label"),
        (x[:, 0], "Unknown label type"),
    ]:
        with pytest.raises(ValueError, match=message):
            LogisticRegression().fit(x, labels)
    with pytest.raises(ValueError, match="row 1: the weight -1 is negative"):
        LogisticRegression().fit(x, y, -1)
    x[6, 2] = np.nan
    for work in (model.predict, lambda x: LogisticRegression().fit(x, y)):
        with pytest.raises(ValueError, match="row 7, column 3.*NaN"):
            work(x)


def test_sparse_matrix_without_stored_values_gets_the_intercept():
    model = LogisticRegression().fit(sparse.csr_array((4, 3)), [0, 1, 1, 1])
    np.testing.assert_array_equal(model.coef_, 0)
    np.testing.assert_allclose(model.predict_proba(sparse.csr_array((1, 3))), [[0.25, 0.75]])
