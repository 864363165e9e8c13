"""Against scikit-learn's own estimator and its checks."""

import multiprocessing
import os
import pickle
import signal
import threading
import warnings

import numpy as np
import pytest
from fastlogit import LogisticRegression, LogisticRegressionCV
from scipy import sparse
from sklearn import linear_model
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, GroupKFold, ShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")


def theirs(x, y, weights=None, **parameters):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return linear_model.LogisticRegression(**parameters).fit(x, y, weights)


def objective(model, x, y):
    own = model.predict_proba(x.astype(float))[np.arange(len(y)), y]
    return -np.log(own).sum() + (model.coef_.astype(float) ** 2).sum() / 2


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@parametrize_with_checks(
    [LogisticRegression(), LogisticRegression(l1_ratio=1), LogisticRegressionCV(Cs=3, cv=3)]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("ours", [LogisticRegression, LogisticRegressionCV])
def test_every_parameter_is_taken(rows, ours):
    parameters = getattr(linear_model, ours.__name__)().get_params()
    np.testing.assert_array_equal(ours(**parameters).fit(*rows()).coef_, ours().fit(*rows()).coef_)


@pytest.mark.parametrize(
    ("parameters", "same"),
    [
        ({"alpha": 4}, {"C": 0.25}),
        ({"alpha": 0}, {"C": np.inf}),
        ({"penalty": None}, {"C": np.inf}),
        ({"penalty": "l1", "solver": "liblinear"}, {"l1_ratio": 1}),
        ({"penalty": "l2", "l1_ratio": 0.5}, {}),
        ({"penalty": "elasticnet", "l1_ratio": 0.5}, {"l1_ratio": 0.5}),
    ],
    ids=str,
)
def test_each_way_to_name_a_penalty(rows, parameters, same):
    found, expected = (LogisticRegression(**each).fit(*rows()).coef_ for each in (parameters, same))
    np.testing.assert_array_equal(found, expected)


def test_alpha_and_c_are_not_both_taken(rows):
    for model in (LogisticRegression(alpha=2, C=2), LogisticRegressionCV(alphas=2, Cs=2)):
        with pytest.raises(ValueError, match="not both"):
            model.fit(*rows())
    assert LogisticRegressionCV(alphas=[1e9, 4]).fit(*rows()).C_ == 0.25


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"C": 0.01, "fit_intercept": False},
        {"C": np.inf},
        {"class_weight": "balanced"},
        {"class_weight": {0: 3, 1: 0.5}},
        {"l1_ratio": 1, "solver": "saga", "C": 0.05},
        {"l1_ratio": 0.5, "solver": "saga", "C": 0.05},
    ],
    ids=str,
)
def test_the_optimum_is_scikit_learns(rows, parameters, classes):
    x, y = rows(classes=classes)
    weights = np.arange(len(y)) % 4
    expected = theirs(
        x,
        y,
        weights,
        **{"solver": "newton-cholesky", "tol": 1e-11, "max_iter": 100_000} | parameters,
    )
    found = LogisticRegression(**parameters).fit(x, y, weights)
    np.testing.assert_allclose(found.predict_proba(x), expected.predict_proba(x), atol=1e-6)
    np.testing.assert_allclose(found.coef_, expected.coef_, atol=1e-6)
    np.testing.assert_array_equal(found.coef_ == 0, expected.coef_ == 0)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    "solver", ["lbfgs", "liblinear", "newton-cg", "newton-cholesky", "sag", "saga"]
)
def test_the_default_tolerance_is_never_worse(rows, solver, dtype):
    x, y = rows(20_000, 20, dtype=dtype)
    found = objective(LogisticRegression(solver=solver).fit(x, y), x, y)
    assert found <= objective(theirs(x, y, solver=solver), x, y) * (1 + 1e-10)


def test_a_class_of_no_weight_keeps_its_column(rows):
    x, y = rows(classes=3)
    found = LogisticRegression().fit(x, y, y != 1).predict_proba(x)
    np.testing.assert_allclose(
        found, theirs(x, y, y != 1, tol=1e-10, max_iter=10_000).predict_proba(x), atol=1e-5
    )


@pytest.mark.parametrize(
    "names", [[False, True], [-1, 7], [2**60, 2**60 + 1], [1.0, 3.0], ["No", "Yes"]], ids=str
)
def test_classes_keep_their_type(rows, names, tmp_path):
    x, y = rows()
    model = LogisticRegression().fit(x, np.array(names)[y])
    assert model.classes_.tolist() == names
    assert model.classes_.dtype == np.array(names).dtype
    model.save(tmp_path / "m.json")
    assert (
        LogisticRegression.load(tmp_path / "m.json").predict(x).tolist()
        == model.predict(x).tolist()
    )


def test_stopping_short_warns_and_a_warm_start_goes_on(rows):
    x, y = rows()
    model = LogisticRegression(max_iter=2, warm_start=True)
    with pytest.warns(ConvergenceWarning, match="raise max_iter"):
        assert model.fit(x, y).n_iter_ == [2]
    cold = LogisticRegression().fit(x, y)
    assert model.set_params(max_iter=100).fit(x, y).n_iter_ < cold.n_iter_
    np.testing.assert_allclose(model.coef_, cold.coef_, rtol=1e-10)
    with pytest.warns(ConvergenceWarning, match="separable"):
        LogisticRegression(C=np.inf).fit(x, x[:, 0] > 1)


def fit_in_child(x, y):
    return LogisticRegression(n_jobs=2).fit(x, y).coef_


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_pipelines_searches_pickle_and_fork(rows):
    x, y = rows(50_000)
    grid = {"logisticregression__C": [1e-7, 1]}
    search = GridSearchCV(
        make_pipeline(StandardScaler(), LogisticRegression()),
        grid,
        scoring="neg_log_loss",
        n_jobs=2,
    ).fit(x, y)
    assert search.best_params_ == {"logisticregression__C": 1}
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(search)).predict_proba(x), search.predict_proba(x)
    )
    expected = fit_in_child(x, y)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(fit_in_child, (x, y)).get(60), expected)


def test_other_threads_run_and_ctrl_c_stops_a_fit():
    # Thousands of iterations lie ahead, and the timer's thread needs the GIL to send the signal.
    x = sparse.random_array((40_000, 40_000), density=1e-3, format="csr", rng=0)
    model = LogisticRegression(C=1e9, tol=0, l1_ratio=1, max_iter=10**6)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        model.fit(x, np.arange(40_000) % 3)
    assert not hasattr(model, "coef_")


def test_verbose_shows_progress(rows, capsys):
    LogisticRegression(verbose=1).fit(*rows())
    assert capsys.readouterr().out.startswith("iteration 1, objective")


@pytest.mark.parametrize("legacy", [True, False])
@pytest.mark.parametrize(
    ("classes", "parameters"),
    [
        (2, {}),
        (3, {"scoring": "neg_log_loss", "Cs": [1, 0.001, 0.05], "class_weight": "balanced"}),
        (2, {"scoring": "roc_auc", "cv": ShuffleSplit(3, random_state=0), "fit_intercept": False}),
        (3, {"scoring": "neg_log_loss", "refit": False, "Cs": 4}),
        (
            2,
            {"scoring": "neg_log_loss", "l1_ratios": [0.2, 1], "solver": "saga", "Cs": [0.03, 0.3]},
        ),
    ],
    ids=str,
)
def test_cross_validation_is_scikit_learns(rows, classes, parameters, legacy):
    x, y = rows(classes=classes)
    weights = 1 + np.arange(len(y)) % 3
    parameters = {"use_legacy_attributes": legacy, "solver": "newton-cholesky"} | parameters
    found = LogisticRegressionCV(**parameters).fit(x, y, weights)
    expected = linear_model.LogisticRegressionCV(tol=1e-10, max_iter=100_000, **parameters).fit(
        x, y, weights
    )
    for name in ("C_", "Cs_", "coef_", "intercept_", "scores_", "coefs_paths_"):
        ours, reference = getattr(found, name), getattr(expected, name)
        if isinstance(reference, dict):
            assert list(ours) == list(reference)
            ours, reference = list(ours.values()), list(reference.values())
        np.testing.assert_allclose(ours, reference, atol=2e-4, err_msg=name, strict=True)
    assert found.n_iter_.shape == expected.n_iter_.shape
    assert found.score(x, y) == pytest.approx(expected.score(x, y))


def test_groups_reach_the_splitter(rows):
    x, y = rows()
    groups = np.arange(len(y)) % 7
    splits = list(GroupKFold(3).split(x, y, groups))
    found = LogisticRegressionCV(cv=GroupKFold(3)).fit(x, y, groups=groups)
    np.testing.assert_array_equal(
        found.scores_[1], LogisticRegressionCV(cv=splits).fit(x, y).scores_[1]
    )
