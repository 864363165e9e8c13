"""Times PyTorch's loss and gradient, by two products, on the shapes of gpu_pass_benchmark."""

import os
import statistics

import torch

BYTES = int(float(os.environ.get("FASTLOGIT_BENCH_BYTES", "8e9")))
BINARY_WIDTHS = (16, 32, 50, 100, 256, 384, 784, 1001, 2048)
SOFTMAX_SHAPES = ((128, 3), (784, 10), (384, 45), (512, 100), (768, 1000))


def time_pass(byte_count: int, feature_count: int, class_count: int) -> float:
    """The median, in milliseconds."""
    row_count = byte_count // (4 * feature_count)
    x = torch.randn(row_count, feature_count, device="cuda")
    labels = torch.randint(class_count, (row_count, 1), device="cuda")
    targets = labels[:, 0].float()
    weights = 0.05 * torch.randn(feature_count, class_count, device="cuda")
    vector = weights[:, 0].contiguous()
    times = []
    for _ in range(6):
        start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        if class_count == 2:
            margins = x @ vector
            torch.nn.functional.binary_cross_entropy_with_logits(margins, targets, reduction="sum")
            torch.mv(x.T, torch.sigmoid(margins) - targets)
        else:
            log_probabilities = (x @ weights).log_softmax(dim=1)
            log_probabilities.gather(1, labels).sum()
            torch.mm(x.T, log_probabilities.exp_().scatter_(1, labels, -1.0, reduce="add"))
        stop.record()
        stop.synchronize()
        times.append(start.elapsed_time(stop))
    return float(statistics.median(times[1:]))


if __name__ == "__main__":
    print(f"PyTorch {torch.__version__} on {torch.cuda.get_device_name()}")
    for width in BINARY_WIDTHS:
        print(f"float32/{width}: {time_pass(BYTES, width, 2):.3f} ms")
    for width, classes in SOFTMAX_SHAPES:
        print(f"float32/{width}/classes:{classes}: {time_pass(BYTES // 4, width, classes):.3f} ms")
