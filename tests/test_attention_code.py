"""What makes attention fast must hold in its machine code and in its grid."""

import itertools
import re

import pytest
from project import ROOT, TARGETS, lanekit
from test_machine_code import assembly, instructions, matching


def usual_step(name, arch):
    """The shortest way round the loop over the keys: no mask, no rescale and no slow copy."""
    text = assembly(ROOT / f"device/attention/attention_{name}.c", arch)
    _, *parts = re.split(r"^(\.LBB\w+|; %bb\.\d+):", text, flags=re.M)
    blocks = {
        label: instructions(body) for label, body in zip(parts[::2], parts[1::2], strict=True)
    }
    following = dict(itertools.pairwise(blocks))

    def successors(label):
        yield from (line.split()[1] for line in matching("^s_c?branch", blocks[label]))
        if label in following and not matching("^s_branch|^s_endpgm", blocks[label]):
            yield following[label]

    start = next(label for label, code in blocks.items() if matching("^v_mfma", code))
    paths, reached = [(blocks[start], label) for label in successors(start)], set()
    while True:
        paths.sort(key=lambda path: len(path[0]))
        code, label = paths.pop(0)
        if label == start:
            return code
        if label not in reached:
            reached.add(label)
            paths += [(code + blocks[label], other) for other in successors(label)]


@pytest.mark.parametrize("kind", ["f16", "bf16"])
def test_gfx942_takes_64_keys_with_few_vector_instructions(kind):
    """A wave multiplies 32 queries by 64 keys of 128 twice: 64 products of 32 x 32 x 8."""
    step = usual_step(f"{kind}_128", "gfx942")
    assert len(matching(f"^v_mfma_f32_16x16x16_{kind} ", step)) == 128
    assert len(matching("^buffer_load_dwordx4", step)) == 8 and len(matching("^v_exp", step)) == 32
    assert len(matching("^v_(?!mfma)", step)) <= 4 * 64
    assert not matching("rtz", step)


def test_gfx950_loads_straight_into_lds_and_transposes_as_it_reads():
    step = usual_step("bf16_128", "gfx950")
    assert len(matching("^v_mfma_f32_32x32x16_bf16 ", step)) == 32
    assert len(matching("^ds_read_b64_tr_b16", step)) == 32 and not matching("^ds_write", step)
    assert len(matching("^buffer_load_dwordx4 .* lds$", step)) == 8
    assert len(matching("^s_barrier", step)) == len(matching("vmcnt", step)) == 1


@pytest.mark.parametrize("arch", [arch for arch in TARGETS if arch in ("gfx942", "gfx950")])
def test_one_long_sequence_decodes_on_the_whole_device(arch):
    job = "attention", "--shape=1,32,8,1,32768,128", "--dtype=bf16"
    text = lanekit("bench", *job, f"--device=sim:{arch}", "--model").stdout
    assert int(re.search(r"_decoding: .*\n.*; (\d+) blocks", text)[1]) >= 256
