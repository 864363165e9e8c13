"""Parquet and Arrow files, through the program that FASTLOGIT_PROGRAM names."""

import os
from decimal import Decimal
from functools import partial

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest

PROGRAM = os.environ.get("FASTLOGIT_PROGRAM")
pytestmark = pytest.mark.skipif(not PROGRAM, reason="needs a program that has the Arrow module")


@pytest.fixture
def run(program):
    return partial(program, start=[PROGRAM])


@pytest.fixture
def frame(tmp_path):
    random, count = np.random.default_rng(0), 20_000
    table = pd.DataFrame(
        {
            "id": np.arange(count),
            "real": np.where(np.arange(count) % 50 == 0, np.nan, random.normal(size=count)),
            "small": pd.array(random.choice([1, 2, None], count), dtype="Int8"),
            "level": pd.Categorical(random.choice(["a", "é, b", None], count)),
            "spelt": random.integers(99, size=count).astype(str),
            "price": [Decimal(int(cents)) / 100 for cents in random.integers(9999, size=count)],
            "flag": random.random(count) < 0.5,
            "day": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(random.integers(999, size=count), "D"),
            "y": random.integers(3, size=count),
        },
        index=random.permutation(count),
    )
    table.to_csv(tmp_path / "t.csv", index=False)
    return table


def write_stream(frame, path):
    table = pa.Table.from_pandas(frame, preserve_index=False)
    with pa.ipc.new_stream(path, table.schema) as writer:
        writer.write_table(table, max_chunksize=777)


WRITERS = {
    "parquet": lambda frame, path: frame.to_parquet(path, index=False, row_group_size=3000),
    "polars": lambda frame, path: pl.from_pandas(frame).write_parquet(path),
    "polars ipc": lambda frame, path: pl.from_pandas(frame).write_ipc(path),
    "feather": lambda frame, path: frame.reset_index(drop=True).to_feather(path, chunksize=3000),
    "stream": write_stream,
}


@pytest.mark.parametrize("writer", WRITERS)
def test_the_model_and_predictions_are_those_of_the_csv(frame, run, tmp_path, writer):
    WRITERS[writer](frame, tmp_path / "t")
    run("train", "t.csv", "-o", "m.json")
    assert run("train", "t", "-o", "-") == (tmp_path / "m.json").read_text()
    assert run("predict", "m.json", "t", "--keep", "id") == run(
        "predict", "m.json", "t.csv", "--keep", "id"
    )


def test_ranks_share_the_row_groups(frame, run, program, tmp_path):
    WRITERS["parquet"](frame, tmp_path / "t")
    run("train", "t", "-o", "m.json")
    launcher = "mpirun --allow-run-as-root --oversubscribe --mca pml ob1 --mca btl self,vader -n 3"
    program(
        "train",
        "t",
        "--expect",
        "m.json",
        "--expect-tolerance",
        "1e-4",
        start=[*launcher.split(), PROGRAM],
    )


def test_an_index_and_nested_columns_are_left_out(frame, run, tmp_path):
    frame.insert(0, "pair", [{"p": 1, "q": [2]}] * len(frame))
    frame.to_parquet(tmp_path / "t")
    summary = run("train", "t")
    assert "label       y:" in summary
    assert "'pair': of the type struct" in summary
    assert "'__index_level_0__': an index" in summary
    assert "cannot be read" in run("train", "t", "--features", "pair", status=2)


def test_only_the_columns_in_use_are_read(frame, run, tmp_path):
    frame.to_parquet(tmp_path / "t", index=False)
    chunk = pa.parquet.read_metadata(tmp_path / "t").row_group(0).column(1)
    with open(tmp_path / "t", "r+b") as file:
        file.seek(chunk.dictionary_page_offset)
        file.write(b"\xff" * chunk.total_compressed_size)
    assert "converged" in run("train", "t", "--ignore", "real")
    assert "t: Arrow cannot read it" in run("train", "t", status=2)


def test_float32_stays_so_and_bad_input_is_named(run, tmp_path):
    values = np.arange(9, dtype=np.float32) % 4
    table = pa.table({"x": values, "y": np.arange(9) % 2})
    pa.parquet.write_table(table, tmp_path / "t")
    assert "float32" in run("train", "t")
    (tmp_path / "cut").write_bytes((tmp_path / "t").read_bytes()[:-9])
    assert "cut: Arrow cannot read it" in run("train", "cut", status=2)
    values[4] = np.inf
    pa.feather.write_feather(pa.table({"x": values, "y": table["y"]}), tmp_path / "t")
    assert "row 5, column 1 ('x')" in run("train", "t", status=2)
