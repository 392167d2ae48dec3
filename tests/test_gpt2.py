"""The GPT-2 example, on tiny seeded weights."""

import shutil
import sys

import numpy as np
import pytest
from project import BUILD, ROOT, TARGETS, each_target, run

PROGRAM = BUILD / "tests/gpt2/gpt2"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gpt2")
    run(sys.executable, ROOT / "examples/gpt2/prepare.py", folder, "--random")
    assert len(set(np.load(folder / "reference_tokens.npy"))) > 8
    return folder


@each_target
def test_the_tokens_and_logits_are_the_references(folder, arch):
    done = run(PROGRAM, folder, f"emu:{arch}", env={"LANEKIT_CHECK": "1"})
    assert "16 of 16 tokens" in done.stdout and not done.stderr


@pytest.mark.parametrize("arch", [arch for arch in ("gfx942", "gfx1100") if arch in TARGETS])
def test_the_machine_code_gives_them_too(folder, arch):
    done = run(PROGRAM, folder, f"sim:{arch}")
    assert "16 of 16 tokens" in done.stdout and not done.stderr


@pytest.mark.parametrize(
    ("change", "status", "message"),
    [
        (lambda bias: bias + np.float32(0.1) * (np.arange(bias.size) % 2 == 0), 1, "logits differ"),
        (lambda bias: bias[1:], 2, "does not fit the model"),
        (lambda bias: bias.astype(np.float64), 2, "is not an array of f32"),
    ],
)
def test_a_changed_weight_is_noticed(folder, tmp_path, change, status, message):
    path = shutil.copytree(folder, tmp_path / "copy") / "h.1.mlp.c_proj.bias.npy"
    np.save(path, change(np.load(path)))
    done = run(PROGRAM, path.parent, f"emu:{TARGETS[0]}", status=status)
    assert message in done.stdout + done.stderr
