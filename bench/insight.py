"""Holds evaluate to scikit-learn and --stats to statsmodels, and then times each beside its peer.

    bench/insight FOLDER      FOLDER holds tables/, as for the tests

Times are of work on data in memory, and are medians. It exits 1 if a figure differs by
more than 1e-6.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
from numpy.typing import ArrayLike
from peer_fits import Array
from readers import PROGRAM, run, seconds
from scipy.special import expit
from sklearn import metrics

STATISTICS = [
    ("admissions.csv", "admit", sm.Logit, []),
    ("spambase.data", "spam", sm.Logit, []),
    ("bank.csv", "y", sm.Logit, []),
    ("admissions.csv", "rank", sm.MNLogit, []),
    ("longley.csv", "TOTEMP", sm.OLS, ["--loss", "squared"]),
]
EVALUATIONS = [
    ("titanic_train.csv", "Survived", ["--features", "Pclass,Sex"], "Fare"),
    ("bank.csv", "y", [], None),
    ("penguins.csv", "island", ["--ignore", "year"], "year"),
]


def worst(ours: ArrayLike, theirs: ArrayLike) -> float:
    return float(np.max(np.abs(np.ravel(ours) / np.ravel(theirs) - 1)))


def read(path: str) -> pd.DataFrame:
    return pd.read_csv(path, sep=";" if "bank" in path else ",")


def statistics_differ(path: str, label: str, peer: type, options: list[str]) -> float:
    ours = json.loads(run("train", path, "--label", label, "--stats", "--json", *options))
    table = read(path)
    x = pd.get_dummies(table.drop(columns=label), prefix_sep="=")[ours["features"]].astype(float)
    y = table[label] if peer is sm.OLS else np.unique(table[label], return_inverse=True)[1]
    model = peer(np.asarray(y), sm.add_constant(x.to_numpy()))
    fit = model.fit() if peer is sm.OLS else model.fit(disp=0, maxiter=100)
    terms = pd.DataFrame(ours["terms"])
    return max(
        worst(terms.estimate, fit.params.T),
        worst(terms.standard_error, fit.bse.T),
        worst(terms.p, fit.pvalues.T),
        worst(terms[["low", "high"]], fit.conf_int()),
        worst([ours["log_likelihood"], ours["aic"], ours["bic"]], [fit.llf, fit.aic, fit.bic]),
    )


def scikit_learn_metrics(
    y: Array, chances: Array, weights: Array | None = None
) -> dict[str, float]:
    two = chances.shape[1] == 2
    scores = chances[:, 1] if two else chances
    predicted = chances.argmax(axis=1)
    given = {"sample_weight": weights}
    mean = "binary" if two else "macro"
    *three, _ = metrics.precision_recall_fscore_support(y, predicted, average=mean, **given)
    confusion = metrics.confusion_matrix(y, predicted, **given)
    return dict(zip(("precision", "recall", "f1"), three, strict=True)) | {
        "log_loss": metrics.log_loss(y, chances, **given),
        "accuracy": confusion.trace() / confusion.sum(),
        "auc": metrics.roc_auc_score(y, scores, multi_class="ovr", **given),
        "average_precision": metrics.average_precision_score(y, scores, **given),
        "brier": metrics.brier_score_loss(y, scores, **given),
    }


def metrics_differ(
    path: str, label: str, options: list[str], weight: str | None, folder: str
) -> float:
    model, output = f"{folder}/m.json", f"{folder}/p.csv"
    run("train", path, "--label", label, "-o", model, *options)
    run("predict", model, path, "-o", output)
    ours = json.loads(
        run("evaluate", model, path, "--json", *(["--weights", weight] if weight else []))
    )
    table = read(path)
    y = np.unique(table[label], return_inverse=True)[1].astype(float)
    chances = pd.read_csv(output).to_numpy()[:, 1:].astype(float)
    theirs = scikit_learn_metrics(y, chances, table[weight].to_numpy() if weight else None)
    return worst([ours[name] for name in theirs], list(theirs.values()))


def time_both(folder: str) -> None:
    files = [f"{folder}/x.npy", f"{folder}/y.npy"]
    shape = ["--rows", "1e6", "--features", "64", "--precision", "float64"]
    run("generate", *shape, "-o", files[0], "--label-file", files[1])
    timer = str(Path(PROGRAM).with_name("insight_timer"))
    ours = json.loads(subprocess.check_output([timer, *files]))
    x, y = sm.add_constant(np.load(files[0])), np.load(files[1])
    weights = sm.Logit(y, x).fit(disp=0).params
    chance = expit(x @ weights)
    chances = np.column_stack([1 - chance, chance])
    for name, peer, theirs in [
        ("stats", "statsmodels", seconds(lambda: sm.Logit(y, x).fit(disp=0).bse)),
        ("metrics", "scikit-learn", seconds(lambda: scikit_learn_metrics(y, chances))),
    ]:
        print(f"{name}: {ours[name]:.3f} s; {peer} {theirs:.3f} s; {theirs / ours[name]:.1f}×")


def main() -> int:
    differences = []
    with tempfile.TemporaryDirectory() as folder:
        for file, label, peer, options in STATISTICS:
            differences.append(
                statistics_differ(f"{sys.argv[1]}/tables/{file}", label, peer, options)
            )
            print(
                f"--stats on {file}, {peer.__name__}: differs by {differences[-1]:.1e}", flush=True
            )
        for file, label, options, weight in EVALUATIONS:
            path = f"{sys.argv[1]}/tables/{file}"
            differences.append(metrics_differ(path, label, options, weight, folder))
            print(f"evaluate on {file}: differs by {differences[-1]:.1e}", flush=True)
        time_both(folder)
    return int(not all(difference <= 1e-6 for difference in differences))


if __name__ == "__main__":
    sys.exit(main())
