"""Times whole fits from Python on the CPU and the GPU, from a size where fixed costs dominate."""

import statistics
import timeit
from functools import partial

import numpy as np
from fastlogit import LogisticRegression

SHAPES = ((10_000, 50, 2), (1_000_000, 128, 2), (300_000, 128, 10))

if __name__ == "__main__":
    random = np.random.default_rng(0)
    for row_count, feature_count, class_count in SHAPES:
        x = random.standard_normal((row_count, feature_count), np.float32)
        weights = random.standard_normal((feature_count, class_count), np.float32)
        noise = random.gumbel(size=(row_count, class_count))
        y = (x @ weights / np.sqrt(feature_count) + noise).argmax(axis=1)
        for device in ("cpu", "cuda"):
            fit = partial(LogisticRegression(device=device).fit, x, y)
            first, *later = timeit.repeat(fit, number=1, repeat=8)
            print(
                f"{row_count} x {feature_count}, {class_count} classes, {device}: "
                f"first {1e3 * first:.2f} ms, later {1e3 * statistics.median(later):.2f} ms"
            )
