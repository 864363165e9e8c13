"""fastlogit and its peers on a GPU. The peers' matrix is uploaded outside the timing."""

from functools import partial

import numpy as np
from peer_fits import (
    L2_KINDS,
    Array,
    FitResult,
    Goal,
    NativeMatrix,
    Solver,
    fit_fastlogit,
    settings,
    weights_of,
)
from scipy import sparse


def convert_for_torch(x: Array) -> NativeMatrix:
    """X and its transpose, in float32."""
    import torch

    if not sparse.issparse(x):
        dense = torch.as_tensor(x, dtype=torch.float32, device="cuda")
        return dense, dense.T

    def upload(csr: sparse.csr_matrix) -> torch.Tensor:
        return torch.sparse_csr_tensor(
            csr.indptr, csr.indices, csr.data, csr.shape, dtype=torch.float32, device="cuda"
        )

    return upload(x), upload(sparse.csr_matrix(x.T))


def fit_torch(matrices: NativeMatrix, y: Array, goal: Goal, tolerance: float | None) -> FitResult:
    """torch.optim.LBFGS on the two products. Its state and the loss are float64."""
    import torch

    x, transpose = matrices
    labels = torch.as_tensor(y, device="cuda").long()[:, None]
    class_count = int(y.max()) + 1
    output_count = 1 if class_count == 2 else class_count
    parameters = torch.zeros(x.shape[1] + 1, output_count, dtype=torch.float64, device="cuda")

    def evaluate() -> torch.Tensor:
        weights = parameters[:-1]
        margins = (x @ weights.float()).double() + parameters[-1]
        if output_count == 1:
            loss = -torch.nn.functional.logsigmoid(margins * (2 * labels - 1)).sum()
            residuals = margins.sigmoid() - labels
        else:
            log_probabilities = margins.log_softmax(dim=1)
            loss = -log_probabilities.gather(1, labels).sum()
            residuals = log_probabilities.exp_().scatter_(1, labels, -1.0, reduce="add")
        parameters.grad = torch.vstack(
            [transpose @ residuals.float() + weights / goal.c, residuals.sum(dim=0)]
        )
        return loss + weights.square().sum() / (2 * goal.c)

    torch.optim.LBFGS(
        [parameters],
        max_iter=20_000,
        tolerance_grad=(tolerance or 1e-4) * len(y),
        history_size=10,
        line_search_fn="strong_wolfe",
    ).step(evaluate)
    return FitResult(parameters.T.cpu().numpy())


def convert_for_cuml(x: Array) -> NativeMatrix:
    import cupy
    from cupyx.scipy.sparse import csr_matrix

    return csr_matrix(x.astype(np.float32)) if sparse.issparse(x) else cupy.asarray(x)


def fit_cuml(x: NativeMatrix, y: Array, goal: Goal, tolerance: float | None) -> FitResult:
    from cuml.linear_model import LogisticRegression

    model = LogisticRegression(C=goal.c, output_type="numpy", **settings(goal, tolerance))
    return FitResult(weights_of(model.fit(x, y)))


FASTLOGIT_CUDA = Solver("fastlogit cuda", "fastlogit", "", partial(fit_fastlogit, "cuda"))
GPU_PEERS = [
    Solver("cuML", "cuml", L2_KINDS, fit_cuml, convert=convert_for_cuml),
    Solver("PyTorch L-BFGS", "torch", L2_KINDS, fit_torch, 1e-3, convert_for_torch),
]
