from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

version: str

class Matrix:
    @staticmethod
    def dense(array: object, /) -> Matrix: ...
    @staticmethod
    def sparse(values: object, indices: object, starts: object, columns: int, /) -> Matrix: ...
    @property
    def rows(self) -> int: ...
    @property
    def columns(self) -> int: ...
    def write_margins(
        self,
        models: NDArray[np.float64],
        out: NDArray[np.float64],
        device: str,
        threads: int | None,
        /,
    ) -> None: ...

class FoldScore:
    converged: bool
    iterations: int
    models: NDArray[np.float64]

class TrainResult:
    status: str
    gap: float | None
    iterations: int
    passes: float
    upload_seconds: float
    device: str
    path: list[FoldScore]
    classes: list[str]
    models: NDArray[np.float64]
    def statistics(self, features: list[str], classes: list[str], /) -> tuple[str, str] | None: ...

class Dataset:
    classes: list[str]
    def __init__(self, x: Matrix, labels: object, threads: int | None, /) -> None: ...
    def weighted(self, weights: object, threads: int | None, /) -> Dataset: ...
    def train(
        self, options: dict[str, object], show: Callable[[str], None] | None, /
    ) -> TrainResult: ...

class Model:
    classes: list[str]
    features: list[str]
    interrupted: bool
    named: bool
    models: NDArray[np.float64]
    def __init__(self, columns: int, names: list[str] | None, /) -> None: ...
    @staticmethod
    def load(path: str, /) -> Model: ...
    def save(self, path: str, classes: list[str], models: NDArray[np.float64], /) -> None: ...
    def encode(self, path: str, own_csv: bool, /) -> Dataset: ...

def matrix_of(data: Dataset, /) -> Matrix: ...
def notes_of(data: Dataset, /) -> list[str]: ...
def write_probabilities(
    margins: NDArray[np.float64], classes: int, out: NDArray[np.float64], threads: int | None, /
) -> None: ...
def default_threads() -> int: ...
def devices() -> list[tuple[str, str]]: ...
