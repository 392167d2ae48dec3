from pathlib import Path

import numpy as np
import pytest

import lanekit


def reference(x, angles):
    pairs = (x[..., ::2] + 1j * x[..., 1::2]) * np.exp(1j * angles)[:, None]
    return np.stack([pairs.real, pairs.imag], -1).reshape(x.shape)


@pytest.mark.parametrize("name", ["emu:gfx942", "sim:gfx942"])
def test_rope(name):
    device = lanekit.Device(name, check=True)
    source = Path(__file__).with_name("rope.c")
    kernels = lanekit.compile(source, defines={"THREADS": 64, "WIDTH": 4}, device=device)
    random = np.random.default_rng(0)
    x = random.normal(size=(7, 3, 64)).astype(np.float16)
    angles = random.uniform(-3, 3, (7, 32)).astype(np.float32)
    out = np.zeros_like(x)

    blocks = -(-x.size // (64 * 4))
    kernels.rope(blocks, x=x, angles=angles, out=out, tokens=7, heads=3, dim=64)
    np.testing.assert_allclose(out, reference(x, angles), rtol=2e-3, atol=1e-4)
