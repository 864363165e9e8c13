"""Times synthetic workloads to the optimum, beside the peers. Run this through bench/peers."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
import warnings
from itertools import product
from pathlib import Path

import numpy as np
from fastlogit import LogisticRegressionCV
from peer_fits import (
    FASTLOGIT,
    PEERS,
    Goal,
    make_scikit_learn_solver,
    print_versions,
    scikit_learn_cv,
)
from scipy import sparse
from sklearn.datasets import load_svmlight_file
from timing import Problem, find_fastest, print_table, time_to_target, time_tolerance
from workloads import GOALS, GROUPS, WORKLOADS

PROGRAM = [sys.executable, "-m", "fastlogit"]


def milliseconds(seconds: float) -> str:
    return f"{1e3 * seconds:,.0f}" if seconds >= 0.1 else f"{1e3 * seconds:.3g}"


def time_program(problem: Problem) -> list[str]:
    """Its defaults, on the file: the time of the C++ library's `train`, and its passes."""
    goal, data = problem.goal, problem.files[0]
    if data.endswith(".npz"):
        data = str(Path(data).with_suffix(".txt"))
    if goal.order == "F":
        np.save(data, problem.x)
    command = [
        *PROGRAM,
        "train",
        data,
        "--json",
        "--device",
        "cpu",
        "--l1-ratio",
        str(goal.l1_ratio),
    ]
    command += ["--cv", str(goal.folds)] if goal.folds else ["-C", str(goal.c)]
    command += ["--label-file", problem.files[1]] if data.endswith(".npy") else []
    command += [] if goal.intercept else ["--no-intercept"]
    command += ["--threads", str(goal.threads)] if goal.threads else []
    if goal.positive_weight != 1:
        command += ["--class-weight", f"1={goal.positive_weight}"]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(3)]
    return [
        milliseconds(statistics.median(run["seconds"]["fit"] for run in runs)),
        f"{runs[0]['passes']:.1f}",
    ]


def compare_folds(workload: str, problem: Problem) -> list[str]:
    """Each side has its default tolerance and its own folds, and the same ten values of C."""
    warnings.simplefilter("ignore")
    peers = {}
    for solver, jobs in product(("lbfgs", "newton-cholesky"), (None, -1)):
        start = time.perf_counter()
        scikit_learn_cv(solver, problem.x, problem.y, problem.goal, jobs)
        name = f"LogisticRegressionCV, {solver}{', all jobs' if jobs else ''}"
        peers[name] = time.perf_counter() - start
        print(f"  {name}: {peers[name]:.4g} s", flush=True)
    model = LogisticRegressionCV(cv=problem.goal.folds, scoring="neg_log_loss", device="cpu")
    seconds = statistics.median(
        timeit.repeat(lambda: model.fit(problem.x, problem.y), number=1, repeat=5)
    )
    best = min(peers, key=lambda name: peers[name])
    race = [milliseconds(seconds), best, milliseconds(peers[best]), f"{peers[best] / seconds:.1f}×"]
    return [workload, *race, "the same", "the same", *time_program(problem)]


def compare(workload: str, seed: int, limit: float, only: list[str] | None) -> list[str]:
    arguments = [*WORKLOADS.get(workload, workload).split(), "--seed", str(seed)]
    with tempfile.TemporaryDirectory() as directory:
        dense = "--nonzeros" not in arguments
        files = [f"{directory}/x.{'npy' if dense else 'npz'}", f"{directory}/y.npy"]
        text_path = f"{directory}/x.txt"
        arguments += ["-o", files[0], "--label-file", files[1]] if dense else ["-o", text_path]
        subprocess.check_call([*PROGRAM, "generate", *arguments])
        if not dense:
            x, y = load_svmlight_file(text_path, zero_based=False)
            x.indices, x.indptr = x.indices.astype(np.int32), x.indptr.astype(np.int32)
            sparse.save_npz(files[0], x, compressed=False)
            np.save(files[1], y)
        problem = Problem(files, GOALS.get(workload, Goal()))
        problem.load()
        print(workload, flush=True)
        if problem.goal.folds > 0:
            return compare_folds(workload, problem)
        return compare_fits(workload, problem, limit * (1 if dense else 3), only)


def compare_fits(
    workload: str, problem: Problem, limit: float, only: list[str] | None
) -> list[str]:
    optimum = FASTLOGIT.fit(problem.x, problem.y, problem.goal, 1e-5)
    problem.optimum = problem.compute_objective(optimum.model)
    peers = [peer for peer in PEERS if not only or peer.name in only]
    if problem.goal.positive_weight != 1:
        peers = [peer for peer in peers if peer.module != "snapml"]  # It takes no weights.
    fastest = find_fastest(peers, problem, limit)
    ours, default = (
        time_to_target(FASTLOGIT, problem, 60),
        time_tolerance(FASTLOGIT, problem, None, 60),
    )
    assert ours and ours.reached_target and default and default.reached_target, (
        "fastlogit did not reach the optimum"
    )

    row = [workload, milliseconds(ours.seconds)]
    if fastest:
        name, peer = fastest
        row += [name, milliseconds(peer.seconds), f"{peer.seconds / ours.seconds:.1f}×"]
    else:
        row += ["none", f"> {1e3 * limit:.0f}", f"> {limit / ours.seconds:.0f}×"]
    row.append(milliseconds(default.seconds))
    default_solver = make_scikit_learn_solver("saga" if problem.get_kind() == "l1" else "lbfgs", "")
    theirs = time_tolerance(default_solver, problem, None, limit)
    row.append(f"{milliseconds(theirs.seconds)} (gap {theirs.gap:.0e})" if theirs else "-")
    return [*row, *time_program(problem)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    choices = f"{', '.join([*GROUPS, *WORKLOADS])}; or options for `fastlogit generate`, in quotes"
    parser.add_argument("workloads", nargs="*", default=list(GROUPS), help=choices)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--limit", type=float, default=20, help="seconds for one fit of a peer")
    parser.add_argument(
        "--peer",
        action="append",
        choices={peer.name for peer in PEERS},
        help="only these; default: all",
    )
    options = parser.parse_args()

    subprocess.check_call([*PROGRAM, "devices"])
    print_versions(PEERS)
    rows = []
    for name in (name for given in options.workloads for name in GROUPS.get(given, [given])):
        rows.append(compare(name, options.seed, options.limit, options.peer))
        print(" ", *rows[-1], sep=" | ", flush=True)
    heading = "workload|Python, ms|fastest peer|peer, ms|ratio|Python's defaults, ms"
    print_table(f"{heading}|scikit-learn's defaults, ms|C++'s defaults, ms|passes", rows)


if __name__ == "__main__":
    main()
