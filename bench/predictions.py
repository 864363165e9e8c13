"""predict_proba with its checks, beside scikit-learn's. Run this through bench/predictions."""

import statistics
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from fastlogit import LogisticRegression
from scipy import sparse

CASES = [
    # Rows, features, classes, type and layout.
    (1, 20, 2, "float64", "C"),
    (1, 5_000, 10, "float64", "C"),
    (4_000_000, 32, 2, "float32", "C"),
    (4_000_000, 32, 2, "float32", "F"),
    (8_000_000, 3, 2, "float64", "C"),
    (500_000, 101, 2, "float64", "C"),
    (500_000, 101, 2, "float64", "F"),
    (6_000, 20_000, 2, "float32", "C"),
    (300_000, 128, 10, "float32", "C"),
    (300_000, 128, 10, "float32", "F"),
    (100_000, 300, 100, "float32", "C"),
    (400_000, 100_000, 2, "float64", "sparse"),
    (400_000, 100_000, 10, "float64", "sparse"),
]


def median_ms(work: Callable[[], object]) -> float:
    time.sleep(0.2)  # The other side's threads spin for a while after their work.
    times: list[float] = []
    while len(times) < 5 or sum(times) < 0.2:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times)


def main() -> None:
    random = np.random.default_rng(0)
    print("| shape | classes | fastlogit, ms | scikit-learn, ms | ratio |\n|---|---|---|---|---|")
    for rows, features, classes, dtype, layout in CASES:
        if layout == "sparse":
            x = sparse.random_array((rows, features), density=50 / features, format="csr", rng=0)
        else:
            x = random.random((rows, features), np.float32).astype(
                dtype, "F" if layout == "F" else "C"
            )
        ours = LogisticRegression(device="cpu")
        ours.fit(random.random((2 * classes, features)), np.arange(2 * classes) % classes)
        theirs = ours.to_sklearn()
        theirs.coef_, theirs.intercept_ = ours.coef_.astype(dtype), ours.intercept_.astype(dtype)
        np.testing.assert_allclose(ours.predict_proba(x), theirs.predict_proba(x), atol=1e-4)
        fast, slow = (median_ms(partial(model.predict_proba, x)) for model in (ours, theirs))
        shape = f"{rows:,} × {features:,}, {dtype}, {layout}"
        print(f"| {shape} | {classes} | {fast:.3g} | {slow:.3g} | {slow / fast:.1f}× |", flush=True)


if __name__ == "__main__":
    main()
