"""Kernels that another compiler wrote give NumPy's answers on sim:, with no finding. This is the
evidence for the models that emu: and sim: share."""

import json

import ml_dtypes
import numpy as np
import pytest
from project import ROOT, like, run
from simulating import SIMULATED, Unset, launch

TRITON = ROOT / ".venv/triton/bin/python"
# Triton does not compile for RDNA 2.
ARCHS = [arch for arch in SIMULATED if like(arch) != "gfx1030"]
each_amd_target = pytest.mark.parametrize("arch", ARCHS)
RANDOM = np.random.default_rng(12)


@pytest.fixture(scope="module")
def run_triton(tmp_path_factory):
    if not (ROOT / ".venv/triton/requirements.txt").exists():
        pytest.skip("no Triton")
    folder = tmp_path_factory.mktemp("triton")
    script = ROOT / "tests/sim/triton_kernels.py"
    run(TRITON, script, folder, *ARCHS, env={"TRITON_CACHE_DIR": str(folder / "cache")})

    def run_kernel(arch, name, grid, *arguments):
        code = folder / f"{arch}.{name}.hsaco"
        sizes = json.loads(code.with_suffix(".json").read_text())
        # Triton adds two pointers to scratch memory, which these kernels do not use.
        assert not launch(code, arch, [*arguments, None, None], name, grid=grid, **sizes)

    return run_kernel


def softmax(scores):
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


@each_amd_target
def test_gemm(run_triton, arch):
    m, n, k = 112, 80, 208
    a, b = (RANDOM.normal(size=shape).astype(np.float16) for shape in [(m, k), (k, n)])
    c = np.zeros((m, n), np.float16)
    run_triton(arch, "gemm", (2, 2, 1), a, b, Unset(c), m, n, k)
    np.testing.assert_allclose(c, a.astype(float) @ b.astype(float), rtol=1e-3, atol=1e-4)


@each_amd_target
def test_softmax(run_triton, arch):
    x = (4 * RANDOM.normal(size=(7, 781))).astype(np.float16)
    y = np.zeros(x.shape, np.float32)
    run_triton(arch, "softmax", (7, 1, 1), x, Unset(y), 781)
    np.testing.assert_allclose(y, softmax(x.astype(float)), rtol=1e-5)


@each_amd_target
def test_causal_attention(run_triton, arch):
    q, k, v = RANDOM.normal(size=(3, 2, 150, 64)).astype(ml_dtypes.bfloat16)
    out = np.zeros(q.shape, np.float32)
    run_triton(arch, "attention", (3, 2, 1), q, k, v, Unset(out), 150, 0.125)
    scores = q.astype(float) @ k.astype(float).mT / 8
    expected = softmax(np.where(np.tri(150, dtype=bool), scores, -np.inf)) @ v.astype(float)
    np.testing.assert_allclose(out, expected, atol=0.01)  # the weights are rounded to bf16
