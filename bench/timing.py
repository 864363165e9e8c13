"""Time to the same answer: an objective within 1e-6, relative, of the optimum.

Each solver gets its loosest tolerance that reaches that, and the median of repeated fits counts.
Objectives are evaluated here, in float64, outside the timed region.
"""

import math
import multiprocessing
import re
import statistics
import sys
import time
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from peer_fits import MAX_HESSIAN_DIMENSION, Array, Goal, Solver
from scipy import sparse
from threadpoolctl import threadpool_limits

TARGET_GAP = 1e-6
MIN_TOLERANCE = 1e-10


@dataclass
class Timing:
    seconds: float
    gap: float
    #: The resident matrix and labels, and all that the fit adds to them.
    peak_bytes: int
    passes: float | None
    upload_seconds: float

    @property
    def reached_target(self) -> bool:
        return self.gap <= TARGET_GAP


@dataclass
class Problem:
    """`files` are the matrix, as .npy or sparse .npz, and the labels."""

    files: list[str]
    goal: Goal
    optimum: float = 0

    def load(self) -> None:
        self.y = np.load(self.files[1])
        if self.files[0].endswith(".npz"):
            self.x = sparse.load_npz(self.files[0])
        else:
            self.x = np.asarray(
                np.load(self.files[0]), order="F" if self.goal.order == "F" else "C"
            )

    def get_kind(self) -> str:
        if self.goal.l1_ratio > 0:
            return "l1"
        if sparse.issparse(self.x):
            return "sparse-softmax" if self.y.max() > 1 else "sparse"
        return "softmax" if self.y.max() > 1 else "wide" if self.x.shape[1] > 1000 else "dense"

    def accepts(self, solver: Solver) -> bool:
        coefficient_count = self.x.shape[1] * (int(self.y.max()) + 1 if self.y.max() > 1 else 1)
        if solver.forms_hessian and coefficient_count > MAX_HESSIAN_DIMENSION:
            return False
        return self.get_kind() in solver.kinds.split() and solver.is_installed()

    def compute_objective(self, model: Array) -> float:
        return self.goal.objective(self.x, self.y, model, self.goal.row_weights(self.y))

    def compute_gap(self, model: Array) -> float:
        gap = self.compute_objective(model) / self.optimum - 1
        if gap < -TARGET_GAP / 20:
            raise AssertionError(f"a fit is {-gap:.1e} below the supposed optimum, {self.optimum}")
        return gap


def read_memory_bytes(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def run_fits(solver: Solver, problem: Problem, tolerance: float | None, pipe: Connection) -> None:
    """Sends None before and after each fit, and then its Timing."""
    warnings.simplefilter("ignore")
    problem.load()
    # A fit of a few rows pays for the imports and for CUDA's start-up.
    rows = np.concatenate([np.flatnonzero(problem.y == label)[:20] for label in (0, 1)])
    columns = np.sort(np.ravel(abs(problem.x[rows]).sum(axis=0)).argsort()[-3:])
    solver.fit(solver.convert(problem.x[rows][:, columns]), problem.y[rows], problem.goal, None)
    threadpool_limits(problem.goal.threads or None)
    x = solver.convert(problem.x)
    arrays = [problem.x] if isinstance(problem.x, np.ndarray) else vars(problem.x).values()
    data_bytes = problem.y.nbytes + sum(getattr(array, "nbytes", 0) for array in arrays)
    baseline_bytes = read_memory_bytes("VmRSS") - data_bytes
    Path("/proc/self/clear_refs").write_text("5")  # Resets VmHWM.

    def time_fit(first: Timing | None = None) -> Timing:
        pipe.send(None)
        start = time.perf_counter()
        result = solver.fit(x, problem.y, problem.goal, tolerance)
        seconds = time.perf_counter() - start
        pipe.send(None)
        peak_bytes = read_memory_bytes("VmHWM") - baseline_bytes
        gap = first.gap if first else problem.compute_gap(result.model)
        timing = Timing(seconds, gap, peak_bytes, result.passes, result.upload_seconds)
        pipe.send(timing)
        return timing

    first = time_fit()
    if first.seconds < 5 and (first.reached_target or tolerance is None):
        time.sleep(0.12)  # NumPy's threads spin for a while after evaluating the objective.
        for _ in range(2 if first.seconds > 0.5 else 8 if first.seconds > 0.03 else 20):
            time_fit(first)


def time_tolerance(
    solver: Solver, problem: Problem, tolerance: float | None, timeout: float
) -> Timing | None:
    """In a process of its own. None if a fit takes over `timeout` seconds."""
    context: Any = multiprocessing.get_context("spawn" if solver.site_directory else "forkserver")
    context.set_forkserver_preload(["__main__", "sklearn.linear_model", "glum", "torch._dynamo"])
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=run_fits, args=(solver, replace(problem), tolerance, sender))
    site = [str(solver.site_directory)] if solver.site_directory else []
    with patch.object(sys, "path", site + sys.path):  # A spawned process inherits it.
        process.start()
    sender.close()
    timings: list[Timing] = []
    try:
        while receiver.recv() is None and receiver.poll(timeout):
            receiver.recv()
            timings.append(receiver.recv())
    except EOFError:
        process.join()
        if process.exitcode != 0:
            raise ChildProcessError(f"{solver.name} failed; see the error above") from None
    process.kill()
    process.join()
    if not timings:
        return None
    return replace(
        timings[0],
        seconds=statistics.median(timing.seconds for timing in timings),
        upload_seconds=statistics.median(timing.upload_seconds for timing in timings),
    )


def time_to_target(solver: Solver, problem: Problem, timeout: float) -> Timing | None:
    """Searches the tolerances in steps of √10. If none reaches the target within `timeout`, the
    result is the tightest fit that finished, or None."""
    step_count = round(2 * math.log10(solver.max_tolerance / MIN_TOLERANCE)) + 1
    # Steps up to `low` miss the target, and those from `high` on reach it or time out.
    low, high, step = -1, step_count, 0
    missed = reached = None
    while low + 1 < high:
        timing = time_tolerance(solver, problem, solver.max_tolerance / 10 ** (step / 2), timeout)
        if timing is None or timing.reached_target:
            high, reached = step, timing or reached
            step = (low + high) // 2
            continue
        # The gap goes with the tolerance's square, so a step divides it by about 10.
        has_stalled = missed is not None and missed.gap == timing.gap < 1e-4
        stride = step_count if has_stalled else max(1, int(math.log10(timing.gap / TARGET_GAP)))
        low, missed = step, timing
        step = min(low + stride, high - 1) if high == step_count else (low + high) // 2
    outcome = reached or missed
    description = f"{outcome.seconds:.4g} s, gap {outcome.gap:.1e}" if outcome else "timed out"
    print(f"  {solver.name}: {description} (timeout {timeout:.3g} s)", file=sys.stderr, flush=True)
    return reached or missed


def find_fastest(
    solvers: Iterable[Solver], problem: Problem, timeout: float
) -> tuple[str, Timing] | None:
    """Of those that reach the target. Each one's timeout is a little above the best time so far."""
    fastest = None
    for solver in filter(problem.accepts, solvers):
        try:
            timing = time_to_target(solver, problem, timeout)
        except ChildProcessError as error:
            print(f"  {error}", flush=True)
            continue
        if timing and timing.reached_target:
            if not fastest or timing.seconds < fastest[1].seconds:
                fastest = solver.name, timing
            timeout = min(timeout, 1.2 * timing.seconds + 0.2)
    return fastest


def print_table(heading: str, rows: list[list[str]]) -> None:
    columns = heading.split("|")
    for row in ([], columns, ["---"] * len(columns), *rows):
        print(f"| {' | '.join(row)} |" if row else "", flush=True)
