"""CUDA arrays: from PyTorch, CuPy and JAX on a GPU, and from a stand-in under emulation."""

import ctypes
import os
import subprocess
import sys

import fastlogit
import numpy as np
import pytest
from fastlogit import LogisticRegression, LogisticRegressionCV

EMULATED = "emulated" in fastlogit.devices().get("cuda:0", "")
if os.environ.get("FASTLOGIT_REQUIRE_CUDA"):
    assert "cuda:0" in fastlogit.devices()


class Emulated:
    """Its values reach the device only when the legacy default stream is waited for."""

    def __init__(self, array):
        self.array, self.shape, self.dtype = array, array.shape, array.dtype

    def __getitem__(self, rows):
        return Emulated(self.array[rows])

    def __len__(self):
        return len(self.array)

    def get(self):
        return self.array

    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, stream):
        assert stream == 1
        place = ctypes.CDLL(os.environ["FASTLOGIT_CUDA_MODULE"]).emulated_array
        place.restype, place.argtypes = ctypes.c_void_p, [ctypes.c_void_p, ctypes.c_size_t]
        unwrap = ctypes.pythonapi.PyCapsule_GetPointer
        unwrap.restype, unwrap.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]
        # A DLTensor starts with its data and its device's type.
        capsule = self.array.__dlpack__()
        tensor = unwrap(capsule, b"dltensor")
        ctypes.c_void_p.from_address(tensor).value = place(
            self.array.ctypes.data, self.array.nbytes
        )
        ctypes.c_int32.from_address(tensor + 8).value = 2
        return capsule


@pytest.fixture(params=["emulated", "torch", "cupy", "jax"])
def to_gpu(request):
    if "cuda:0" not in fastlogit.devices() or (request.param == "emulated") != EMULATED:
        pytest.skip("needs the emulation" if request.param == "emulated" else "needs a GPU")
    if EMULATED:
        return Emulated
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    library = pytest.importorskip(request.param)
    if request.param == "jax":
        library.config.update("jax_enable_x64", True)
        return library.numpy.asarray
    return library.asarray if request.param == "cupy" else lambda x: library.from_numpy(x).cuda()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("features", "order", "classes"), [(8, "C", 2), (5, "C", 3), (8, "F", 2)])
def test_a_cuda_array_gives_the_hosts_fit(rows, to_gpu, capsys, features, order, classes, dtype):
    x, y = rows(700, features, classes, dtype)
    x = np.asarray(x, order=order)
    weights = 1.0 + np.arange(700) % 3
    model = LogisticRegression(verbose=1).fit(to_gpu(x), to_gpu(y), to_gpu(weights))
    assert "on cuda:0" in capsys.readouterr().out
    expected = LogisticRegression(device="cpu").fit(x, y, weights)
    np.testing.assert_allclose(model.predict_proba(to_gpu(x)), expected.predict_proba(x), atol=1e-5)
    np.testing.assert_allclose(
        expected.predict_proba(to_gpu(x)), expected.predict_proba(x), rtol=1e-12
    )


def test_folds_zero_weights_and_bad_values(rows, to_gpu):
    x, y = rows(300, 4)
    found, expected = (
        LogisticRegressionCV(Cs=2, cv=2).fit(each, y, np.arange(300) % 2 + 1)
        for each in (to_gpu(x), x)
    )
    np.testing.assert_allclose(found.coef_, expected.coef_, atol=1e-8)
    found, expected = (
        LogisticRegression().fit(each, y, np.arange(300) % 2) for each in (to_gpu(x), x)
    )
    np.testing.assert_allclose(found.coef_, expected.coef_, atol=1e-8)
    with pytest.raises(ValueError, match="float32 or float64"):
        found.fit(to_gpu(x.astype(np.int32)), y)
    x[200, 1] = np.nan
    with pytest.raises(ValueError, match="row 201, column 2"):
        found.fit(to_gpu(x), y)


@pytest.mark.skipif(EMULATED or "cuda:0" not in fastlogit.devices(), reason="needs a GPU")
def test_a_fit_waits_for_the_stream_that_fills_its_array(rows):
    torch = pytest.importorskip("torch")
    x, y = rows(5000, 8)
    source = torch.from_numpy(x).cuda()
    late = torch.zeros_like(source)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(2_000_000_000)
        late.copy_(source)
        found = LogisticRegression().fit(late, y)
    np.testing.assert_allclose(found.coef_, LogisticRegression().fit(x, y).coef_, atol=1e-8)


RESET_BETWEEN_FITS = """
import ctypes
from fastlogit import LogisticRegression
def fit():
    return LogisticRegression(device="cuda").fit([[0], [1], [2], [3]], [0, 1, 0, 1]).coef_
expected = fit()
assert ctypes.CDLL("libcuda.so.1").cuDevicePrimaryCtxReset_v2(0) == 0
assert fit() == expected
"""


@pytest.mark.skipif(EMULATED or "cuda:0" not in fastlogit.devices(), reason="needs a GPU")
def test_fit_succeeds_after_another_library_destroys_the_context():
    done = subprocess.run(
        [sys.executable, "-c", RESET_BETWEEN_FITS], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
