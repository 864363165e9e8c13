"""Logistic regression on GPUs and CPU vector units, as a drop-in for scikit-learn's."""

import importlib
import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._cross_validated import LogisticRegressionCV
    from ._estimator import LogisticRegression, load
    from ._summary import Summary

__all__ = ["LogisticRegression", "LogisticRegressionCV", "Summary", "devices", "load"]

_HOMES = {
    "LogisticRegression": "_estimator",
    "LogisticRegressionCV": "_cross_validated",
    "Summary": "_summary",
    "load": "_estimator",
}

# The engine looks there for cuBLAS if the system has none.
for _folder in (
    os.path.join(entry, "nvidia", "cu13", "lib") for entry in sys.path if os.path.isabs(entry)
):
    if os.path.exists(os.path.join(_folder, "libcublas.so.13")):
        os.environ.setdefault("FASTLOGIT_CUBLAS_PATH", _folder)
        break


def devices() -> dict[str, str]:
    """The values that `device` can take here, each with its hardware."""
    from .lib import _core

    return dict(_core.devices())


def __getattr__(name: str) -> object:
    # scikit-learn takes a second to import, which the program's launcher should not wait for.
    if name == "__version__":
        return importlib.import_module(".lib._core", __name__).version
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(importlib.import_module(f".{_HOMES[name]}", __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
