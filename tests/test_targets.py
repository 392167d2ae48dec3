"""Every target's record, against LLVM and against the facts that its vendor publishes."""

import re

import numpy as np
import pytest
from project import (
    ALL,
    ROOT,
    SAMPLED,
    TARGETS,
    build_of,
    compiler,
    kernel_file,
    lanekit,
    like,
    run,
)
from simulating import assemble, launch

from lanekit_perf import targets

CHIPS = list(targets.TARGETS)
BUILT = {build_of(arch) for arch in [*TARGETS, *SAMPLED]}
# The first instance of each operation, which every build of the tests has.
SAMPLES = [
    "add-rmsnorm --shape 5,1500 --to e4m3 --dtype bf16",
    "attention --shape 1,2,1,70,90,128 --causal --dtype bf16",
    "conv2d --shape 1,9,9,32,24,3,3 --padding 1 --dtype bf16",
    "convert --shape 3001 --to e4m3",
    "copy --shape 9001 --dtype f16",
    "add --shape 9,133 --activation gelu --dtype bf16",
    "gemm --shape 136,72,200 --dtype bf16 --instance gemm_bf16_any --split-k 1",
    "grouped-gemm --shape 3,140,72,200,50 --dtype bf16",
    "gated-activation --shape 9,266 --activation silu --dtype bf16",
    "gather --shape 23,133,40 --dtype bf16",
    "pool2d --shape 2,9,11,15 --op max --window 3 --stride 2 --padding 1 --dtype bf16",
    "rope --shape 9,7,64 --kv-heads 2 --slots any --cache-dtype e4m3 --result k --dtype bf16",
    "sort-choices --shape 300,2 --groups 5",
    "top-k-softmax --shape 19,135 --k 4 --dtype bf16",
    "layernorm --shape 5,1500 --dtype bf16",
    "permute --shape 3,5,8 --axes 1,0,2",
    "reduce --shape 5,1500 --op sum --dtype bf16",
    "scan --shape 5,1500 --dtype bf16",
    "softmax --shape 5,1500 --dtype bf16",
    "tensor-map-transpose --shape 64,96",
]
ASKED = "FAMILY WAVE_SIZE MAX_SHARED_BYTES SHARED_BANKS DIRECT_COPY_BYTES HAS_MATRIX_CORES HAS_FP8 HAS_FP8_FNUZ HAS_CLUSTERS HAS_TENSOR_UNIT IS_CDNA IS_RDNA IS_NVIDIA"
ANSWERS = {
    "gfx908": "LK_FAMILY_CDNA1 64 65536 32 4 1 0 0 0 0 1 0 0",
    "gfx90a": "LK_FAMILY_CDNA2 64 65536 32 4 1 0 0 0 0 1 0 0",
    "gfx942": "LK_FAMILY_CDNA3 64 65536 32 4 1 0 1 0 0 1 0 0",
    "gfx950": "LK_FAMILY_CDNA4 64 163840 64 16 1 1 0 0 0 1 0 0",
    "gfx1030": "LK_FAMILY_RDNA2 32 65536 32 0 0 0 0 0 0 0 1 0",
    "gfx1100": "LK_FAMILY_RDNA3 32 65536 32 0 1 0 0 0 0 0 1 0",
    "gfx1201": "LK_FAMILY_RDNA4 32 65536 32 0 1 1 0 0 0 0 1 0",
    "sm_90": "LK_FAMILY_HOPPER 32 232448 32 16 1 1 0 1 1 0 0 1",
}


def devices_of(chip):
    return [f"emu:{chip}", *([f"sim:{chip}"] if targets.TARGETS[chip].is_amd else [])]


def verify(job, device):
    assert " ok" in lanekit("bench", *job.split(), "--check", "--device", device).stdout


@pytest.mark.parametrize(
    "device", [each for arch in SAMPLED or TARGETS[:1] for each in devices_of(arch)]
)
@pytest.mark.parametrize("job", SAMPLES, ids=lambda job: job.split()[0])
def test_one_instance_of_each_operation(job, device):
    verify(job, device)


@pytest.mark.parametrize("chip", [chip for chip in CHIPS if build_of(chip) in BUILT])
def test_every_chip_runs_its_family_s_build(chip):
    for device in devices_of(chip):
        verify("softmax --shape 3,200 --dtype bf16", device)


@pytest.mark.parametrize("chip", [chip for chip in CHIPS if targets.TARGETS[chip].is_amd])
def test_a_chip_takes_the_code_that_llvm_makes_for_it_and_no_other_s(chip, tmp_path):
    source = tmp_path / "kernel.c"
    source.write_text(
        "#include <lanekit/target/traits.h>\n"
        '__attribute__((amdgpu_kernel, visibility("protected"))) void kernel(__attribute__((address_space(1))) int *out)\n'
        "{ out[0] = __builtin_amdgcn_wavefrontsize(); out[1] = LK_WAVE_SIZE; }\n"
    )
    code = assemble(source, chip, "-O2", f"-I{ROOT}/include")
    out = np.zeros(2, np.int32)
    launch(code, chip, [out], threads=1)
    assert out[0] == out[1] != 0
    other = "gfx1030" if chip != "gfx1030" else "gfx1031"
    assert f"not for {other}" in launch(code, other, [out], threads=1, status=2)


@pytest.mark.parametrize("arch", ALL)
def test_a_kernel_gets_the_same_answers_on_the_emulator_and_the_gpu(arch, tmp_path):
    pairs = zip(ASKED.split(), ANSWERS[like(arch)].split(), strict=True)
    wrong = " || ".join(f"LK_{name} != {answer}" for name, answer in pairs)
    checks = f"#if {wrong} || LK_IS_EMULATED != EXPECTED\n#error misinformed\n#endif"
    source = kernel_file(tmp_path, "", checks)
    on_gpu = compiler("nvcc" if arch == "sm_90" else "amd", arch)
    for command, emulated in (compiler("gcc", arch), 1), (on_gpu, 0):
        run(*command, f"-DEXPECTED={emulated}", source, "-o", tmp_path / "out")
    assert "misinformed" in run(*on_gpu, "-DEXPECTED=1", source, "-o", "-", status=1).stderr


def test_an_unknown_gpu_does_not_compile(tmp_path):
    done = run(*compiler("amd"), "-mcpu=gfx1010", kernel_file(tmp_path, ""), "-o", "-", status=1)
    assert "targets.h" in re.search("error: .*", done.stderr)[0]


@pytest.mark.parametrize("features", [":xnack+", ":sramecc+:xnack-", ":XNACK-"])
def test_features_may_follow_a_name(features):
    report = lanekit("validate", "copy", "--device", f"emu:{TARGETS[0]}{features}").stdout
    assert report.startswith(f"emu:{TARGETS[0]}: ") and " ok\n" in report


@pytest.mark.parametrize("name", ["emu:gfx1010", "sim:gfx906", "emu:gfx942:", "emu:gfx942:xnack"])
def test_an_unknown_target_is_told_how_to_add_it(name):
    message = lanekit("validate", "copy", "--device", name, status=2).stderr
    assert "Adding a target" in message and " gfx1151 " in message


def test_the_manual_names_every_target_with_its_build():
    manual = (ROOT / "docs/targets.md").read_text()
    rows = re.findall(r"^\| (gfx\w+|sm_\w+) \| ([^|]*) \| (\S+) \|", manual, re.M)
    assert {name: build for name, _, build in rows} == {chip: build_of(chip) for chip in CHIPS}
