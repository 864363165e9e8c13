"""Options for `fastlogit generate`, and what is fitted to the rows."""

from dataclasses import replace

from peer_fits import Goal

UNSCALED = "--scale-min 0.1 --scale-max 1000 --offset 3"
SPARSE = "--rows 400000 --features 500000 --nonzeros 55 --precision float64"
WORKLOADS = {
    "tall": "--rows 4000000 --features 32",
    "correlated": "--rows 500000 --features 256 --correlation 0.9",
    "unscaled": f"--rows 1000000 --features 64 {UNSCALED}",
    "one-hot": "--rows 500000 --features 200 --levels 180",
    "imbalanced": "--rows 1000000 --features 100 --positive-share 0.001",
    "sorted": "--rows 1000000 --features 100 --sorted",
    "heavy-tailed": "--rows 1000000 --features 100 --tails 3",
    "wide": "--rows 60000 --features 2048 --correlation 0.5",
    "sparse": SPARSE,
    "sparse-unit": f"{SPARSE} --scale-min 0.13 --scale-max 0.13",
    "softmax": "--rows 300000 --features 128 --classes 10",
    "softmax-correlated": "--rows 300000 --features 128 --classes 10 --correlation 0.9",
    "l1": "--rows 200000 --features 256 --correlation 0.9",
    "cv": "--rows 500000 --features 64 --correlation 0.5",
    "100x5": "--rows 100 --features 5 --precision float64",
    "1000x20": f"--rows 1000 --features 20 --precision float64 {UNSCALED}",
    "300x1000": "--rows 300 --features 1000",
    "5000x300": "--rows 5000 --features 300 --correlation 0.3",
    "10000x50": "--rows 10000 --features 50 --precision float64",
    "100000x11": "--rows 100000 --features 11 --correlation 0.7 --positive-share 0.1",
}
# The others have C = 1, the L2 penalty and an intercept.
GOALS = {
    "sparse": Goal(intercept=False),
    "sparse-unit": Goal(intercept=False),
    "l1": Goal(c=0.002, l1_ratio=1),
    "cv": Goal(folds=5),
}


TARGETS = list(WORKLOADS)

for name in ("tall", "correlated", "unscaled", "one-hot", "wide", "softmax"):
    WORKLOADS[f"{name}-fortran"] = WORKLOADS[name]
    GOALS[f"{name}-fortran"] = replace(GOALS.get(name, Goal()), order="F")

MIDDLING = "--rows 300000 --features 77 --correlation 0.6"
for name, options, goal in [
    ("3-features", "--rows 3000000 --features 3", Goal()),
    ("20000-features", "--rows 3000 --features 20000", Goal(c=0.01)),
    ("float64", f"{MIDDLING} --precision float64", Goal()),
    ("weights", MIDDLING, Goal(positive_weight=7)),
    ("weak-penalty", MIDDLING, Goal(c=1e8)),
    ("strong-penalty", MIDDLING, Goal(c=1e-7)),
    ("one-thread", MIDDLING, Goal(threads=1)),
    ("60-classes", "--rows 50000 --features 45 --classes 60", Goal()),
    ("wide-l1", "--rows 1000 --features 9000", Goal(c=0.05, l1_ratio=1)),
]:
    WORKLOADS[name], GOALS[name] = options, goal

GROUPS = {
    "targets": TARGETS,
    "fortran": [name for name in WORKLOADS if name.endswith("-fortran")],
    "untuned": [name for name in WORKLOADS if name not in TARGETS and "fortran" not in name],
}
