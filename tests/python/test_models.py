"""Model files, standard errors, and the wheel's program."""

import io
import json
import pickle

import fastlogit
import numpy as np
import pandas as pd
import polars as pl
import pytest
from fastlogit import LogisticRegression


@pytest.fixture
def table(rows, tmp_path):
    x, y = rows(features=3)
    frame = pd.DataFrame(x, columns=["a", "b", "c"]).assign(y=np.array(["No", "Yes"])[y])
    frame.to_csv(tmp_path / "t.csv", index=False)
    return frame


def chances_from(text):
    return pd.read_csv(io.StringIO(text)).iloc[:, 1:].to_numpy()


@pytest.mark.parametrize("named", [True, False])
def test_the_program_reads_a_saved_model(table, program, tmp_path, named):
    x = table.drop(columns="y") if named else table.drop(columns="y").to_numpy()
    model = LogisticRegression().fit(x, table.y)
    model.save(tmp_path / "m.json")
    np.testing.assert_allclose(
        chances_from(program("predict", "m.json", "t.csv")), model.predict_proba(x), rtol=1e-12
    )
    assert json.loads(program("evaluate", "m.json", "t.csv", "--json"))["accuracy"] == model.score(
        x, table.y
    )


def test_the_programs_model_takes_raw_frames_and_files(table, program, tmp_path):
    table["b"] = np.where(table.b > 1, "high, wide", "low")
    table.loc[::9, "c"] = np.nan
    table.to_csv(tmp_path / "t.csv", index=False)
    program("train", "t.csv", "--positive", "no", "-o", "m.json")
    expected = chances_from(program("predict", "m.json", "t.csv"))[:, ::-1]

    model = pickle.loads(pickle.dumps(fastlogit.load(tmp_path / "m.json")))
    assert model.classes_.tolist() == ["no", "yes"]
    for x in (table, pl.read_csv(tmp_path / "t.csv"), tmp_path / "t.csv"):
        np.testing.assert_allclose(model.predict_proba(x), expected, rtol=1e-12)
    model.save(tmp_path / "again.json")
    np.testing.assert_allclose(
        chances_from(program("predict", "again.json", "t.csv")), expected, rtol=1e-12
    )


@pytest.mark.parametrize("classes", [2, 3])
def test_the_summary_is_the_programs(rows, program, tmp_path, classes):
    x, y = rows(features=2, classes=classes)
    frame = pd.DataFrame(x, columns=["a", "b"])
    frame.assign(y=y + 5).to_csv(tmp_path / "t.csv", index=False)
    expected = pd.DataFrame(json.loads(program("train", "t.csv", "--stats", "--json"))["terms"])
    summary = LogisticRegression(C=np.inf).fit(frame, y + 5).summary()
    pd.testing.assert_frame_equal(pd.DataFrame(summary.terms), expected)
    assert str(summary) in program("train", "t.csv", "--stats")

    penalised = LogisticRegression().fit(frame, y + 5)
    assert penalised.summary(frame, y + 5) == summary
    with pytest.raises(ValueError, match="no penalty"):
        penalised.summary()


def test_the_wheel_has_the_cuda_module(program):
    assert "no CUDA module" not in program("devices")
    assert program("--version").split() == ["fastlogit", fastlogit.__version__]
