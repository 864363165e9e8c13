"""Times fastlogit to the optimum on real data. Run this through bench/real."""

import argparse
import json
import math
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from fastlogit import load
from gpu_fits import FASTLOGIT_CUDA, GPU_PEERS
from peer_fits import FASTLOGIT, PEERS, Goal, Solver, print_versions, weights_of
from real_workloads import WORKLOADS, prepare_files
from scipy import sparse
from sklearn.datasets import dump_svmlight_file
from sklearn.linear_model import LogisticRegression
from timing import Problem, Timing, find_fastest, print_table, time_to_target, time_tolerance

PROGRAM = [sys.executable, "-m", "fastlogit"]
FIT_HEADING = "time, s|passes|true gap|peak memory, MB"
PEER_HEADING = "fastest peer|peer, s|ratio"
Options = argparse.Namespace


def format_fit(timing: Timing | None, timeout: float) -> list[str]:
    if not timing:
        return [f"> {timeout:g}", "", "", ""]
    memory = f"{timing.peak_bytes / 1e6:,.0f}"
    return [f"{timing.seconds:.3g}", f"{timing.passes:.0f}", f"{timing.gap:.0e}", memory]


def race_peers(
    peers: list[Solver], problem: Problem, seconds: float | None, timeout: float
) -> list[str]:
    """`seconds` is fastlogit's time to the target, or None if it did not get there."""
    timeout = max(timeout, math.ceil(1.5 * (seconds or 0)))  # A peer that would win must finish.
    fastest = find_fastest(peers, problem, timeout)
    if not fastest:
        return ["none", f"> {timeout:g}", f"> {timeout / seconds:.1f}×" if seconds else "-"]
    name, peer = fastest
    return [name, f"{peer.seconds:.3g}", f"{peer.seconds / seconds:.1f}×" if seconds else "-"]


def time_quick(problem: Problem, options: Options) -> list[str]:
    return format_fit(time_tolerance(FASTLOGIT, problem, None, options.timeout), options.timeout)


def time_cpu(problem: Problem, options: Options) -> list[str]:
    ours = time_to_target(FASTLOGIT, problem, options.timeout)
    seconds = ours.seconds if ours and ours.reached_target else None
    peer = race_peers(PEERS, problem, seconds, options.peer_timeout)
    return [*format_fit(ours, options.timeout)[:3], *peer]


def time_gpu(problem: Problem, options: Options) -> list[str]:
    ours = time_to_target(FASTLOGIT_CUDA, problem, options.timeout)
    on_device = ours.seconds - ours.upload_seconds if ours else None
    seconds = on_device if ours and ours.reached_target else None
    peer = race_peers(GPU_PEERS, problem, seconds, options.peer_timeout)
    with_upload, passes, gap, _ = format_fit(ours, options.timeout)
    return [with_upload, f"{on_device:.3g}" if on_device else "", passes, gap, *peer]


def time_program(problem: Problem, _: Options) -> list[str]:
    with tempfile.TemporaryDirectory() as directory:
        arguments = [problem.files[0], "--label-file", problem.files[1]]
        if sparse.issparse(problem.x):
            arguments = [f"{directory}/rows.txt"]
            dump_svmlight_file(problem.x, problem.y, arguments[0], zero_based=False)
        arguments += ["-C", str(problem.goal.c), "--device", "cpu", "-o", f"{directory}/model.json"]
        done = subprocess.run([*PROGRAM, "train", *arguments, "--json"], stdout=subprocess.PIPE)
        if done.returncode not in (0, 3):  # 3 means that it stopped short, with a model.
            done.check_returncode()
        gap = problem.compute_gap(weights_of(load(f"{directory}/model.json")))
    summary = json.loads(done.stdout)
    seconds = [f"{summary['seconds'][phase]:.3g}" for phase in ("total", "fit")]
    return [*seconds, f"{summary['passes']:.0f}", f"{gap:.0e}", summary["status"]]


def find_optimum(problem: Problem, _: Options) -> list[str]:
    """By scikit-learn's Newton-CG in float64, from fastlogit's model."""
    warnings.simplefilter("ignore")
    start = FASTLOGIT.fit(problem.x, problem.y, problem.goal, 1e-2).model
    newton = LogisticRegression(C=problem.goal.c, solver="newton-cg", tol=1e-11, warm_start=True)
    newton.coef_, newton.intercept_ = start[:, :-1], start[:, -1]
    newton.fit(problem.x.astype(np.float64), problem.y)
    return [f"{problem.compute_objective(weights_of(newton)):.11g}"]


#: Each table's description, heading, and the function that gives one row.
TABLES: dict[str, tuple[str, str, Callable[[Problem, Options], list[str]]]] = {
    "quick": ("fastlogit alone, from Python at its defaults", FIT_HEADING, time_quick),
    "cpu": (
        "to the target, beside the CPU peers",
        f"time, s|passes|true gap|{PEER_HEADING}",
        time_cpu,
    ),
    "gpu": (
        "to the target, beside the GPU peers",
        f"with upload, s|without, s|passes|true gap|{PEER_HEADING}",
        time_gpu,
    ),
    "program": (
        "the program at its defaults",
        "total, s|fit, s|passes|true gap|status",
        time_program,
    ),
    "optima": ("the optima to record in real_workloads.py", "objective", find_optimum),
}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="bench/real", description="With no table named: --quick, --cpu, and on a GPU --gpu."
    )
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=", ".join(WORKLOADS))
    for table, (description, _, _) in TABLES.items():
        parser.add_argument(
            f"--{table}", dest="tables", action="append_const", const=table, help=description
        )
    parser.add_argument(
        "--data", type=Path, default=Path("build/real-data"), help="the cache directory"
    )
    parser.add_argument(
        "--timeout", type=float, default=600, help="seconds for one fit of fastlogit"
    )
    parser.add_argument(
        "--peer-timeout", type=float, default=70, help="seconds for one fit of a peer"
    )
    options = parser.parse_args()
    if unknown := set(options.workloads) - set(WORKLOADS):
        parser.error(f"unknown workloads {sorted(unknown)}; choose from {', '.join(WORKLOADS)}")

    devices = subprocess.check_output([*PROGRAM, "devices"], text=True)
    has_gpu = "\ncuda:0" in devices and "emulated" not in devices
    tables = options.tables or ["quick", "cpu"] + ["gpu"] * has_gpu
    if "gpu" in tables and not has_gpu:
        parser.error(f"--gpu needs a real GPU, and the devices are:\n{devices}")
    print(devices)
    print_versions(PEERS * ("cpu" in tables) + GPU_PEERS * ("gpu" in tables))
    for table in tables:
        description, heading, make_row = TABLES[table]
        rows = []
        for name in options.workloads or WORKLOADS:
            workload = WORKLOADS[name]
            problem = Problem(
                prepare_files(options.data, name), Goal(c=workload.c), workload.optimum
            )
            problem.load()
            rows.append([name, *make_row(problem, options)])
            print(*rows[-1], sep=" | ", file=sys.stderr, flush=True)
        print(f"\n--{table}: {description}")
        print_table(f"workload|{heading}", rows)


if __name__ == "__main__":
    main()
