"""The seven real workloads. As a program, it writes the files of those that DIRECTORY lacks."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import real_sources as sources
from scipy import sparse


@dataclass(frozen=True)
class Workload:
    build: Callable[[int], sources.LabelledMatrix]
    shape: tuple[int, int]
    c: float
    #: The least objective, from `bench/real --optima`.
    optimum: float
    #: The reduced workload, which the tests use, keeps one record in this many.
    reduced_stride: int


WORKLOADS = {
    "shirt": Workload(sources.build_shirt, (60_000, 784), 1, 10335.57918, 200),
    "fashion": Workload(sources.build_fashion, (60_000, 784), 1, 20993.56827, 200),
    "probe": Workload(sources.build_probe, (58_830, 384), 10, 49484.22663, 200),
    "flights": Workload(sources.build_flights, (327_346, 4_546), 1, 147830.4629, 600),
    "news": Workload(sources.build_news, (10_788, 140_756), 10, 625.2186841, 100),
    "topics": Workload(sources.build_topics, (10_667, 140_756), 10, 3336.093692, 70),
    "tagging": Workload(sources.build_tagging, (259_083, 62_995), 1, 30811.35588, 600),
}


def prepare_files(directory: Path, name: str, reduced: bool = False) -> list[str]:
    """Returns the paths of the matrix, .npy or sparse .npz, and of the class indices."""
    workload, labels_path = WORKLOADS[name], directory / f"{name}.y.npy"
    if not labels_path.exists():
        x, labels = workload.build(workload.reduced_stride if reduced else 1)
        if not reduced and x.shape != workload.shape:
            raise ValueError(f"{name} has shape {x.shape}, expected {workload.shape}")
        directory.mkdir(parents=True, exist_ok=True)
        if sparse.issparse(x):
            x = x.sorted_indices()
            # scikit-learn's LIBLINEAR takes 32-bit indices only.
            x.indices, x.indptr = x.indices.astype(np.int32), x.indptr.astype(np.int32)
            sparse.save_npz(directory / f"{name}.x.npz", x)
        else:
            np.save(directory / f"{name}.x.npy", x)
        np.save(labels_path, np.unique(labels, return_inverse=True)[1])
    return [str(next(directory.glob(f"{name}.x.np[yz]"))), str(labels_path)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--reduced", action="store_true", help="a few hundred rows of each")
    options = parser.parse_args()
    for workload_name in WORKLOADS:
        prepare_files(options.directory, workload_name, options.reduced)
