"""Times reading and prediction beside polars and LIBLINEAR. Run this through bench/readers.

fastlogit's times are of the whole process, but for the rows that time loading alone. polars also
gets a new process for each run, but its times leave out the start. Each is the median of five
runs on a file in the page cache.
"""

import json
import multiprocessing
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

PROGRAM = str(Path(__file__).resolve().parent.parent / "build" / "bin" / "fastlogit")
ROWS = 1_000_000


def seconds(work: Callable[[], object]) -> float:
    return statistics.median(time_once(work) for _ in range(5))


def time_once(work: Callable[[], object]) -> float:
    pl.read_csv(b"a\n1\n")  # Starts its threads.
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def polars_seconds(work: Callable[[], object]) -> float:
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        return statistics.median(pool.apply(time_once, (work,)) for _ in range(5))


def run(*arguments: str) -> str:
    done = subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, check=False)
    if done.returncode not in (0, 3):
        raise RuntimeError(done.stderr)
    return done.stdout


def load_seconds(path: str) -> float:
    runs = [json.loads(run("train", path, "--json", "--max-passes", "1")) for _ in range(5)]
    return float(statistics.median(summary["seconds"]["load"] for summary in runs))


def peak_megabytes(*arguments: str) -> str:
    command = ["/usr/bin/time", "-f", "%M", PROGRAM, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return f"{int(done.stderr.split()[-1]) * 1024 / 1e6:.0f}"


def report(work: str, path: str, ours: float, peer: str, theirs: float, peak: str = "") -> None:
    size = Path(path).stat().st_size / 1e6
    cells = [
        work,
        f"{size:.0f}",
        f"{ours:.3f}",
        peer,
        f"{theirs:.3f}",
        f"{theirs / ours:.1f}×",
        peak,
    ]
    print(f"| {' | '.join(cells)} |", flush=True)


def write_categories(path: str) -> None:
    random = np.random.default_rng(0)
    columns = {f"n{j}": random.normal(size=ROWS).round(4) for j in range(6)}
    for j, levels in enumerate([2, 3, 5, 8, 12, 40, 200, 5000]):
        names = np.array([f"level {k}" for k in range(levels)])
        columns[f"c{j}"] = names[random.integers(levels, size=ROWS)]
    columns["y"] = np.where(random.random(ROWS) < 0.5, "yes", "no")
    pl.DataFrame(columns).write_csv(path)


def read(path: str) -> pl.DataFrame:
    return pl.read_csv(path)


def read_parquet(path: str) -> object:
    return pl.read_parquet(path).to_numpy()


def predict_with_polars(path: str, model: str, output: str) -> None:
    stored = json.loads(Path(model).read_text())
    terms = zip(stored["features"], stored["coefficients"][0], strict=True)
    margin = pl.sum_horizontal(pl.col(name) * weight for name, weight in terms)
    margin += stored["intercepts"][0]
    pl.scan_csv(path).select(
        prediction=(margin > 0).cast(pl.Int8),
        p_0=1 / (1 + margin.exp()),
        p_1=1 / (1 + (-margin).exp()),
    ).sink_csv(output)


def liblinear_seconds(path: str, folder: str) -> float:
    # With so loose a tolerance it stops before its first step, so this is its reader's time.
    command = ["liblinear-train", "-q", "-s", "0", "-e", "1e9", path, f"{folder}/liblinear"]
    return seconds(lambda: subprocess.check_call(command))


def main() -> None:
    print(run("devices"), f"polars {pl.__version__}\n", sep="")
    print("| work | MB | fastlogit, s | peer | peer, s | ratio | fastlogit's peak, MB |")
    print("|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        plain, model, output = (f"{folder}/{name}" for name in ("x.csv", "m.json", "out.csv"))
        run("generate", "--rows", str(ROWS), "--features", "32", "-o", plain)
        train = ["train", plain, "-o", model]
        ours, theirs = seconds(lambda: run(*train)), polars_seconds(partial(read, plain))
        report("CSV to model", plain, ours, "polars, reading", theirs, peak_megabytes(*train))

        predict = ["predict", model, plain, "-o", output]
        ours = seconds(lambda: run(*predict))
        theirs = polars_seconds(partial(predict_with_polars, plain, model, output))
        report("predict", plain, ours, "polars, streaming", theirs, peak_megabytes(*predict))

        other = f"{folder}/other"
        writers: dict[str, Callable[[], object]] = {
            "every field quoted": lambda: pl.read_csv(plain).write_csv(other, quote_style="always"),
            "8 categories and 6 numbers": lambda: write_categories(other),
            "zstd": lambda: subprocess.check_call(["zstd", "-qf", plain, "-o", other]),
            "gzip": lambda: Path(other).write_bytes(
                subprocess.check_output(["gzip", "-1c", plain])
            ),
        }
        for name, write in writers.items():
            write()
            theirs = polars_seconds(partial(read, other))
            report(f"load, {name}", other, load_seconds(other), "polars", theirs)

        pl.read_csv(plain).write_parquet(other)
        theirs = polars_seconds(partial(read_parquet, other))
        report("load, Parquet", other, load_seconds(other), "polars, to a matrix", theirs)

        run("generate", "--rows", "400000", "--features", "500000", "--nonzeros", "55", "-o", other)
        report(
            "load, LIBSVM",
            other,
            load_seconds(other),
            "LIBLINEAR",
            liblinear_seconds(other, folder),
        )


if __name__ == "__main__":
    main()
