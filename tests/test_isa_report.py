"""scripts/isa-report, against what the compilers say of their own code, and against the baseline."""

import json
import re

import pytest
from project import AMD, BUILD, KERNEL_BUILD, ROOT, TARGETS, compiler, kernel_file, run, tool
from sweeping import AS_BUILT, script

from lanekit_perf.isa import nvidia
from lanekit_perf.isa.amd import read_amd
from lanekit_perf.isa.command import main
from lanekit_perf.problems import Refusal

BARE = "--target=amdgcn-amd-amdhsa", "-nogpulib", "-ffreestanding", "-O3"
REFRESH = "scripts/isa-report --arch amd --no-bounds -o perf/isa-baseline.json"


def test_no_shipped_kernel_is_worse_than_the_baseline_or_uses_scratch(tmp_path):
    tool("clang-22")
    against = "--against", ROOT / "perf/isa-baseline.json", "--tolerance", "2"
    command = "--lanekit", KERNEL_BUILD / "lanekit", "-o", tmp_path / "report.json"
    done = script("isa-report", "--arch", ",".join(TARGETS), *against, *command, status=None)
    news = re.findall(r"^(?:REGRESSION: .*|note: gfx.* is (?:new|gone))$", done.stdout, re.M)
    assert done.returncode == 0 and not news, f"{news} {done.stderr}; if that is meant: {REFRESH}"
    kernels = json.loads((tmp_path / "report.json").read_text())["kernels"]
    assert kernels and not [(k["arch"], k["name"]) for k in kernels if k["scratch_bytes"]]


def claiming(name, threads, lds, *registers):
    clobbers = ", ".join(f'"{register}"' for register in registers)
    return f"""
    __attribute__((amdgpu_kernel, amdgpu_flat_work_group_size({threads}, {threads})))
    void {name}(void) {{
        static __attribute__((address_space(3), loader_uninitialized)) char lds[{lds}];
        __asm__ volatile("" :: "v"(lds) : {clobbers});
    }}"""


@pytest.mark.parametrize("arch", AMD)
def test_resources_are_those_that_clang_reports(tmp_path, arch):
    source = tmp_path / "kernels.c"
    source.write_text(
        claiming("light", 64, 4, "v3")
        + claiming("by_vgprs", 256, 4, "v129")
        + claiming("by_lds", 128, 40000, "v3")
        + claiming("by_sgprs", 256, 4, "s99")
        + (claiming("by_agprs", 256, 4, "v101", "a199") if arch.startswith("gfx9") else "")
        + "__attribute__((amdgpu_kernel, amdgpu_flat_work_group_size(256, 256))) void spilling(int i) { volatile int a[99]; a[i] = 1; }"
    )
    command = tool("clang-22"), *BARE, f"-mcpu={arch}", "-Rpass-analysis=kernel-resource-usage"
    remarks = run(*command, source, "-o", tmp_path / "k.hsaco").stderr
    said = {}
    for part in remarks.split("Function Name: ")[1:]:
        facts = dict(re.findall(r"remark: +(\w+)[^:\n]*: (\d+)", part))
        names = "Occupancy", "LDS", "ScratchSize", "TotalSGPRs", "AGPRs"
        said[part.split()[0]] = [int(facts.get(name, 0)) for name in names]
    kernels = read_amd(tmp_path / "k.hsaco")
    assert {
        k.name: [k.occupancy, k.lds_bytes, k.scratch_bytes, k.sgprs, k.agprs] for k in kernels
    } == said
    assert len({k.occupancy for k in kernels}) >= 3 and kernels[1].vgprs == 130


def assembled(folder, body, name="k"):
    lines = "".join(f'"{line.strip()}\\n"' for line in body.split(";"))
    source = folder / f"{name}.c"
    source.write_text(
        f"__attribute__((amdgpu_kernel)) void k(void) {{ __asm__ volatile({lines}); }}"
    )
    run(tool("clang-22"), *BARE, "-mcpu=gfx942", source, "-o", source.with_suffix(".hsaco"))
    return source.with_suffix(".hsaco")


MFMA = "v_mfma_f32_16x16x16_f16 v[0:3], v[4:5], v[6:7], v[0:3]"


def test_the_hottest_loop_is_the_fast_inner_one(tmp_path):
    body = f"""s_branch 8f;
        1: ; v_mov_b32 v0, 0; {MFMA};
        2: ; {MFMA}; ds_read_b32 v1, v0; s_waitcnt lgkmcnt(0); s_cbranch_execz 5f;
        3: ; {MFMA}; global_load_dword v1, v[2:3], off; s_barrier; s_cbranch_scc0 2b;
        {"v_mov_b32 v0, 0;" * 9} s_cbranch_scc1 1b;
        4: ; {MFMA}; {MFMA}; {MFMA}; {"s_add_u32 s0, s0, 1;" * 20} global_load_dword v1, v[2:3], off; s_cbranch_scc1 6f; s_endpgm;
        6: ; {MFMA}; {MFMA}; s_cbranch_scc1 6b; s_branch 4b;
        5: ; s_add_u32 s0, s0, 1; s_branch 3b;
        7: ; {MFMA}; s_branch 1b;
        8: ; s_branch 7b"""
    (kernel,) = read_amd(assembled(tmp_path, body))
    mix = {"matrix": 2, "lds": 1, "wait": 1, "global": 1, "barrier": 1, "scalar": 1, "branch": 3}
    assert kernel.mix == mix | {"vector": 0} and kernel.matrix_instruction == MFMA.split()[0]
    (straight,) = read_amd(assembled(tmp_path, "s_branch 2f; 1: ; s_endpgm; 2: ; s_branch 1b"))
    assert (straight.has_loop, straight.instructions) == (False, 4)


def test_it_fails_on_a_regression_alone(tmp_path, capsys):
    def loop(name, mfmas, others):
        body = f"1: ; {f'{MFMA};' * mfmas} {'s_nop 0;' * (others - 1)} s_cbranch_scc0 1b"
        return str(assembled(tmp_path, body, name))

    report = tmp_path / "report.json"
    assert main([loop("old", 2, 10), "-o", str(report)]) == 0
    against = "--against", str(report)
    assert main([loop("unrolled", 4, 19), *against]) == 0
    longer = loop("longer", 2, 11)
    assert main([longer, *against]) == 1
    assert (
        "REGRESSION: gfx942 k: other instructions per 32 matrix ones 160 -> 176"
        in capsys.readouterr().out
    )
    assert main([longer, *against, "--tolerance", "15"]) == 0

    source = tmp_path / "fat.c"
    source.write_text(
        claiming("k", 1024, 60000, "v99").replace(
            "__asm", "volatile int a[9]; a[lds[0]] = 1; __asm"
        )
    )
    run(tool("clang-22"), *BARE, "-mcpu=gfx942", source, "-o", tmp_path / "fat.hsaco")
    assert main([str(tmp_path / "fat.hsaco"), *against]) == 1
    worse = re.findall(r"REGRESSION: gfx942 k: (\w+)", capsys.readouterr().out)
    assert worse[:4] == ["scratch", "occupancy", "VGPRs", "LDS"]

    text = report.read_text()
    for damaged, message in (
        (text[:-9], "not a report"),
        (text.replace('"format": 1', '"format": 2'), "the format is 2"),
        (text.replace('"spills": 0', '"spills": "0"'), "'spills' cannot be"),
        (text.replace('"name": "k"', '"name": "other"'), "nothing was compared"),
    ):
        report.write_text(damaged)
        with pytest.raises(Refusal, match=message):
            main([longer, *against])


def test_code_is_found_inside_a_bundle_and_other_files_are_refused(tmp_path):
    source = kernel_file(tmp_path, "args.f[lk_thread_id()] = 1;")
    command = [word for word in compiler("hip") if word != "-S"]
    run(*command, "--offload-arch=gfx1100", source, "-o", tmp_path / "bundle")
    assert (tmp_path / "bundle").read_bytes().startswith(b"__CLANG_OFFLOAD_BUNDLE__")
    script("isa-report", tmp_path / "bundle", "-o", tmp_path / "report.json")
    kernels = json.loads((tmp_path / "report.json").read_text())["kernels"]
    assert sorted((k["arch"], k["threads"]) for k in kernels) == [("gfx1100", 64), ("gfx942", 64)]
    (tmp_path / "cut").write_bytes((tmp_path / "bundle").read_bytes()[:-100])
    assert "cut short" in script("isa-report", tmp_path / "cut", status=2).stderr
    assert "no AMD code object" in script("isa-report", source, status=2).stderr


def test_ptx(tmp_path):
    source = tmp_path / "k.cu"
    source.write_text("""extern "C" __global__ __launch_bounds__(128) void k(const float4 *in, float *out, int n) {
        __shared__ float tile[10000];
        #pragma unroll 1
        for (int i = threadIdx.x; i < n; i += 128) { float4 v = in[i]; tile[i] = v.x * v.y * v.z * v.w; __syncthreads(); }
        *out = tile[n];
    }""")
    run(tool("nvcc"), "-arch=sm_90", "-ptx", source, "-o", tmp_path / "k.ptx")
    (kernel,) = nvidia.read_ptx(tmp_path / "k.ptx")
    # Five blocks of four warps fit in 228 KiB.
    assert (kernel.threads, kernel.lds_bytes, kernel.scratch_bytes, kernel.occupancy) == (
        128,
        40000,
        0,
        5,
    )
    assert [kernel.mix[kind] for kind in ("global", "lds", "barrier", "branch")] == [1, 1, 1, 1]
    assert kernel.has_loop and 8 <= kernel.vgprs <= 32
    assert [nvidia.occupancy(256, registers, 0) for registers in (32, 33, 128, 129)] == [
        16,
        12,
        4,
        2,
    ]


def test_bounds_come_from_counts_and_are_called_bounds(tmp_path):
    if not (BUILD / "kernels/gfx942").exists():
        pytest.skip("no code for gfx942")
    spec = tmp_path / "spec.toml"
    spec.write_text(
        'operations = "gemm"\nshapes = [[256, 256, 64], [200, 256, 64]]\noptions = "--transpose-b"\n'
        'instances = "gemm_f16_large"\n'
    )
    text = script("isa-report", "--bounds", spec, "--kernel", "gemm_f16_large", *AS_BUILT).stdout
    assert "upper bounds, not measurements" in text
    whole, padded = re.findall(r"^gemm f16 .*_large +(\S+) +(\S+) +(\S+) +memory +5300", text, re.M)
    assert float(whole[0]) == pytest.approx(2 * (2 * 256 * 64 + 256 * 256) / 5300, rel=0.01)
    # The rows that pad the tile cost as much as any.
    assert (
        float(whole[1]) == float(padded[1]) == pytest.approx(2 * 256 * 256 * 64 / 1307400, rel=0.01)
    )
    assert float(whole[2]) > 0
