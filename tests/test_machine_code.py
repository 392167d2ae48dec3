"""What the compilers really made."""

import re
import tempfile
from pathlib import Path

import pytest
from project import (
    ALL,
    AMD,
    BUILD,
    INSTANCES,
    ROOT,
    TARGETS,
    build_of,
    compiler,
    kernel_file,
    like,
    run,
    tool,
)

from lanekit_perf import targets

each_amd = pytest.mark.parametrize("arch", AMD)
each_built_amd = pytest.mark.parametrize("arch", [arch for arch in TARGETS if arch in AMD])
WIDE = "(dwordx4|b128)"


def instructions(text):
    return re.findall(
        r"^\t((?:[sv]|ds|buffer|global|flat|scratch)_[^/;\n]*?) *(?:[/;].*)?$", text, re.M
    )


def shipped(arch, name):
    tool("clang-22")
    return instructions(
        run(tool("llvm-objdump-22"), "-d", BUILD / f"kernels/{build_of(arch)}/{name}.hsaco").stdout
    )


def assembly(source, arch, *flags, by="amd"):
    if arch == "sm_90":
        command = [word.replace("-cubin", "-ptx") for word in compiler("nvcc")]
        with tempfile.TemporaryDirectory() as folder:
            run(*command, *flags, source, "-o", f"{folder}/out.ptx")
            return Path(folder, "out.ptx").read_text()
    return run(*compiler(by, arch), *flags, source, "-o", "-").stdout


def sass_bytes(folder, ptx):
    (folder / "in.ptx").write_text(ptx)
    run(tool("nvcc"), "-arch=sm_90", "-cubin", "in.ptx", "-o", "out", cwd=folder)
    return int(
        re.search(
            r" \.text\.\w+ +PROGBITS +\w+ \w+ (\w+)", run("readelf", "-SW", folder / "out").stdout
        )[1],
        16,
    )


def matching(pattern, code):
    return [line for line in code if re.search(pattern, line)]


def multiplies(name):
    return bool(re.match("gemm(?!_parts)|grouped|conv2d(?!_direct)|attention(?!_merge)", name))


def multiplied_types(arch, name):
    """Of A and B. An fp8 or fp4 that the target lacks is widened."""
    kinds = re.findall("(?<=_)(e.m.(?:fnuz)?|b?f\\d+|i8|mxfp4)", name)
    if like(arch) == "gfx1030" and len(kinds) == 1 and "e4" in name and "scaled" not in name:
        return "f16", "f16"
    native = {"gfx942": "e.m.fnuz", "gfx950": "e.m.|mxfp4", "gfx1201": "e.m."}.get(like(arch), "")
    if kinds[0][0] in "em" and not re.fullmatch(native, kinds[0]):
        return "bf16", "bf16"
    return kinds[0], kinds[-1]


# For f16, bf16, f32, i8 and f64. Only a prefill on gfx950 takes the MFMAs of side 32.
MFMAS = {
    ("gfx950", 32): "f32_32x32x16_f16 f32_32x32x16_bf16",
    ("gfx908", 16): "f32_16x16x16f16 f32_16x16x8bf16 f32_16x16x4f32 i32_16x16x16i8",
    ("gfx90a", 16): "f32_16x16x16f16 f32_16x16x16bf16_1k f32_16x16x4f32 i32_16x16x16i8 f64_16x16x4f64",
    ("gfx942", 16): "f32_16x16x16_f16 f32_16x16x16_bf16 f32_16x16x4_f32 i32_16x16x32_i8 f64_16x16x4_f64",
    ("gfx950", 16): "f32_16x16x32_f16 f32_16x16x32_bf16 f32_16x16x4_f32 i32_16x16x64_i8 f64_16x16x4_f64",
}  # fmt: skip


def matrix_instruction(arch, name):
    """A pattern, or None for plain FMAs."""
    kind, b_kind = multiplied_types(arch, name)
    # The product is issued transposed.
    fp8 = "_".join("fp8" if each.startswith("e4") else "bf8" for each in (b_kind, kind))
    if like(arch) == "gfx1030":
        row = {"f16": "v_dot2c_f32_f16_dpp", "bf16": "v_fmac_f32_dpp", "i8": "v_dot4c_i32_i8_dpp"}
        return row.get(kind)
    if kind == "mxfp4":
        return "v_mfma_scale_f32_16x16x128_f8f6f4"
    if not arch.startswith("gfx9"):
        row = {"f16": "f32_16x16x16_f16", "bf16": "f32_16x16x16_bf16", "i8": "i32_16x16x16_iu8"}
        return None if kind in ("f32", "f64") else "v_wmma_" + row.get(kind, f"f32_16x16x16_{fp8}")
    if kind[0] == "e":
        return f"v_mfma_f32_16x16x(32_{fp8}|128_f8f6f4)"
    is_prefill = re.fullmatch(r"attention_\w+\d", name)
    names = MFMAS[arch, 32 if is_prefill and arch == "gfx950" else 16].split()
    found = dict(zip(["f16", "bf16", "f32", "i8", "f64"], names, strict=False)).get(kind)
    return found and f"v_mfma_{found}"


def declared_lds(arch, name):
    """None for the GEMMs and attention, whose tiles differ from family to family."""
    operation, waves = name.split("_")[0], 4 if arch.startswith("gfx9") else 8
    if name.startswith(("softmax", "normalize", "reduce", "scan", "add_rmsnorm")):
        return 32 * waves
    if operation == "sort":
        return 32 * waves
    if operation == "grouped":
        return 128 * (128 + (256 if arch.startswith("gfx9") else 128))
    if name.startswith("conv2d_direct"):
        return 16384
    if operation in ("gemm", "conv2d", "attention") and multiplies(name):
        return None
    return {"transpose": 16384 if "f32" in name else 32768}.get(operation, 0)


@each_built_amd
@pytest.mark.parametrize("name", [path.stem for path in INSTANCES])
def test_shipped_amd_kernels(arch, name):
    code = shipped(arch, name)
    notes = run(
        tool("llvm-readelf-22"), "--notes", BUILD / f"kernels/{build_of(arch)}/{name}.hsaco"
    ).stdout
    assert re.search(r"\.private_segment_fixed_size: 0\n", notes) and "hidden_" not in notes
    assert not matching("^(scratch|flat)_|^s_swappc", code)
    # A descriptor in vector registers shows as a loop that compares it across the lanes.
    assert not re.search(
        r"s_and_saveexec\S* [^\n]*\n(s_[^\n]*\n)*buffer_[^\n]*\ns_xor_b\d+ exec", "\n".join(code)
    )
    operation = name.split("_")[0]
    # Eight fp8 values that are widened on their way fill a vector in LDS.
    loaded = f"({WIDE}|dwordx2|b64)" if re.search("_e4m3|_e5m2", name) else WIDE
    assert operation == "permute" or matching(f"^(buffer|global)_load_{loaded}", code)
    scatters = operation in ("permute", "reduce", "sort", "top") or name == "attention_merge"
    assert scatters or matching(f"^(buffer|global)_store_{WIDE}", code)
    lds = int(re.search(r"\.group_segment_fixed_size: (\d+)", notes)[1])
    assert declared_lds(arch, name) in (lds, None)
    if multiplies(name) or operation == "transpose":
        assert matching("^ds_(read|load)_b128", code)
        assert matching("^ds_(write|store)_b128|^buffer_load_dwordx4 .* lds", code)
    if multiplies(name):
        used = {line.split()[0] for line in matching("^v_(mfma|wmma)|row_share", code)}
        wanted = matrix_instruction(arch, name)
        assert len(used) == bool(wanted) and all(re.fullmatch(wanted, each) for each in used)
    if operation in ("softmax", "normalize"):
        # There are two for rows of one aligned tile, and two for the others.
        assert len(matching("^s_barrier(_wait.*)?$", code)) == 4 and matching("_dpp ", code)


def stack_frames(cubin):
    """Each function's, which holds its spills: attribute 0x11, after the function's number."""
    dump = run("readelf", "-x", ".nv.info", cubin).stdout
    words = " ".join(re.findall(r"^  0x\w+ (.{35})", dump, re.M))
    return [int(size, 16) for size in re.findall(r"04110800 \w{8} (\w{8})", words)]


def test_a_stack_frame_would_show(tmp_path):
    body = "float a[64]; for (int i = 0; i < args.n; i++) a[args.i[i]] = args.c[i]; args.f[0] = a[args.i[0]];"
    run(*compiler("nvcc"), kernel_file(tmp_path, body), "-o", tmp_path / "out")
    assert max(stack_frames(tmp_path / "out")) > 0


@pytest.mark.parametrize("name", [path.stem for path in INSTANCES if "sm_90" in TARGETS])
def test_shipped_nvidia_kernels(name):
    tool("nvcc")
    path = BUILD / f"kernels/sm_90/{name}.ptx"
    assert set(stack_frames(path.with_suffix(".cubin"))) == {0}
    assert path.with_suffix(".cubin").read_bytes().startswith(b"\x7fELF")
    assert re.search(r"ld\.global\S*\.(v4|v2\.[ub]64)", path.read_text())
    assert ("mma.sync.aligned.m16n8k" in path.read_text()) == (
        multiplies(name) and not re.search("f32|f64", name)
    )


@each_amd
def test_the_quickstart_is_four_wide_accesses_around_a_fenced_barrier(arch):
    code = instructions(assembly(ROOT / "examples/quickstart/reverse.c", arch))
    memory = " ".join(matching("^(buffer_(load|store)|ds_|s_barrier|s_wait.*(lgkm|ds)cnt)", code))
    assert re.search(
        f"buffer_load_{WIDE} .*ds_(write|store)_b128 .*s_wait.*s_barrier.*ds_(read|load)_b128 .*buffer_store_{WIDE}",
        memory,
    )
    assert len(matching("^(buffer_(load|store)|ds_)", code)) == 4


@each_amd
@pytest.mark.parametrize(("policy", "scope"), [("STREAMING", None), ("DEVICE", 4), ("SYSTEM", 5)])
def test_cache_bits_are_those_of_llvms_memory_model(tmp_path, arch, policy, scope):
    ours = f"lk_global_i32 b = lk_with_cache(lk_bind_global(args.i, 99), LK_CACHE_{policy}); lk_set(b, 1, lk_get(b, lk_thread_id()));"
    theirs = (
        f"__hip_atomic_store(args.i, __hip_atomic_load(args.i + lk_thread_id(), 0, {scope}), 0, {scope});"
        if scope
        else "__builtin_nontemporal_store(__builtin_nontemporal_load(args.i + lk_thread_id()), args.i);"
    )

    def bits(body):
        accesses = matching(
            "^(buffer|global)_(load|store)",
            instructions(assembly(kernel_file(tmp_path, body), arch)),
        )
        return [
            set(re.findall(r"\b(glc|slc|dlc|scc|sc0|sc1|nt|th:\w+|scope:\w+)", line))
            for line in accesses
        ]

    load, store = bits(ours)
    assert [load, store] == bits(theirs) and load
    assert (arch, policy) != ("gfx942", "DEVICE") or load == {"sc1"}


@pytest.mark.parametrize(
    ("arch", "body", "present", "absent"),
    [
        (
            "gfx1201",
            "lk_atomic_add(F, 0, 1, LK_SCOPE_DEVICE);",
            "atomic_add_f32.*SCOPE_DEV",
            "cmpswap",
        ),
        ("gfx90a", "lk_atomic_add(F, 0, 1, LK_SCOPE_DEVICE);", "atomic_cmpswap", "atomic_add"),
        ("gfx90a", "lk_atomic_add_unsafe(F, 0, 1, LK_SCOPE_DEVICE);", "atomic_add_f32", "cmpswap"),
        (
            "gfx942",
            "lk_bf16x2 *p = (lk_bf16x2 *)args.h; lk_atomic_add_unsafe(lk_bind_global(p, 1), 0, p[1], LK_SCOPE_DEVICE);",
            "pk_add_bf16",
            "cmpswap",
        ),
        (
            "gfx942",
            "args.i[0] = LK_CONVERT(lk_e4m3fnuz, args.c[0]).bits;",
            "v_cvt_pk_fp8_f32",
            "bf8",
        ),
        ("gfx942", "args.i[0] = LK_CONVERT(lk_e4m3, args.c[0]).bits;", "global_store", "fp8"),
        (
            "gfx950",
            "args.i[0] = LK_CONVERT_STOCHASTIC(lk_e5m2, args.c[0], args.n).bits;",
            "v_cvt_sr_bf8_f32",
            "fp8",
        ),
        (
            "gfx950",
            "args.i[0] = LK_CONVERT(lk_bf16, args.c[0]).bits;",
            "v_cvt_pk_bf16_f32",
            "v_cndmask",
        ),
        ("gfx1201", "args.f[0] = lk_to_f32(*(lk_e4m3 *)args.h);", "v_cvt_f32_fp8", "v_cndmask"),
        (
            "gfx942",
            "lk_f16x2 p = {LK_CONVERT(lk_f16, args.c[0]), LK_CONVERT(lk_f16, args.c[1])}; *(lk_f16x2 *)args.h = p;",
            "v_cvt_f16_f32",
            "rtz",
        ),
        (
            "sm_90",
            "args.i[0] = LK_CONVERT(lk_e4m3, args.c[0]).bits;",
            "cvt.rn.satfinite.e4m3x2",
            "e5m2",
        ),
        (
            "gfx942",
            "args.f[0] = lk_get(lk_bind_constant(args.c, 9), args.n);",
            "s_load_dword ",
            "(buffer|global)_load",
        ),
        (
            "gfx942",
            "LK_STATIC_BUFFER(float, 4) v; lk_load_fast(&v, F, lk_thread_id() * 4, args.n); lk_store_fast(F, 0, 0, &v);",
            r"buffer_load_dwordx4 .*\], s\d+ offen",
            "v_cmp|v_cndmask|s_cbranch",
        ),
        (
            "gfx942",
            "args.f[0] = lk_tanh(lk_erf(lk_log(lk_exp(lk_rsqrt(args.c[0])))));",
            "v_rsq_f32",
            "s_swappc|s_getpc",
        ),
        (
            "gfx942",
            "ASYNC",
            r"buffer_load_dword .* lds[\s\S]*vmcnt\(0\)[\s\S]*s_barrier",
            "scratch_",
        ),
        ("gfx950", "ASYNC", "buffer_load_dwordx4 .* lds", "scratch_"),
        ("sm_90", "ASYNC", r"cp.async.cg.shared.global[\s\S]*cp.async.wait_all", r"\.local"),
        (
            "gfx942",
            "lk_set_priority(2); lk_schedule_group(LK_SCHEDULE_MATRIX, 1); lk_schedule_barrier();",
            r"s_setprio 2[\s\S]*sched_barrier",
            "scratch_",
        ),
    ],
)
def test_an_operation_becomes_its_instruction(tmp_path, arch, body, present, absent):
    before = """#define F lk_bind_global(args.f, 4096)
#define ASYNC LK_SHARED_BUFFER(float, lds, 1024); lk_tile tile = lk_tile_strided(32, 32, 32); \\
    lk_tile_copy_async(lds, tile, F, tile, 128); lk_async_wait(); lk_barrier(); args.f[0] = lk_get(lds, args.n);"""
    text = assembly(kernel_file(tmp_path, body, before, 128), arch).split(".amdhsa_kernel")[0]
    assert re.search(present, text) and not re.search(absent, text)


@pytest.mark.parametrize(("arch", "by"), [*((arch, "amd") for arch in ALL), ("gfx90a", "hipcc")])
def test_a_run_time_index_stays_in_registers(tmp_path, arch, by):
    body = """LK_STATIC_BUFFER(float, LK_MAX_LOCAL_ELEMENTS) all; LK_STATIC_BUFFER(float, 2) two;
    LK_STATIC_FOR(i, LK_SIZE(all)) LK_AT(all, i) = args.c[64 * i + lk_thread_id()];
    lk_vgpr_f32 registers = lk_bind_local(&all);
    lk_load(&two, registers, args.i[lk_thread_id()]);
    lk_update(LK_UPDATE_ADD, registers, args.i[lk_thread_id() + 64], &two);
    args.f[lk_thread_id()] = lk_get(registers, lk_thread_id());"""
    text = assembly(kernel_file(tmp_path, body), arch, by=by)
    if arch == "sm_90":
        assert "selp" in text and ".local" not in text and ".shared" not in text
    else:
        assert "; ScratchSize: 0\n" in text and "; LDSByteSize: 0 " in text


def test_a_block_sum_is_as_short_as_rocprims(tmp_path):
    body = """LK_BLOCK_SCRATCH(scratch, 256);
    float sum = lk_block_reduce(&scratch, lk_add, args.c[lk_block_id(LK_X) * 256 + lk_thread_id()]);
    if (lk_thread_id() == 0) args.f[lk_block_id(LK_X)] = sum;"""
    code = instructions(assembly(kernel_file(tmp_path, body, threads=256), "gfx942"))
    assert len(code) <= 66 and len(matching("s_barrier", code)) == 1
    assert len(matching("_dpp ", code)) == 6 and not matching("bpermute", code)


@pytest.mark.parametrize("arch", ALL)
def test_a_layout_costs_what_hand_indexing_does(tmp_path, arch):
    source = Path(__file__).parent / "machine_code/layout_copy.c"
    ours, by_hand = assembly(source, arch), assembly(source, arch, "-DBY_HAND")
    if arch == "sm_90":
        assert not re.search(r"\.local|\b(div|rem)\.", ours)
        assert sass_bytes(tmp_path, ours) <= 1.05 * sass_bytes(tmp_path, by_hand)
    else:
        assert "; ScratchSize: 0\n" in ours and "v_rcp" not in ours
        assert len(instructions(ours)) <= 1.05 * len(instructions(by_hand))


@each_amd
@pytest.mark.parametrize("as_module", [True, False])
def test_sizes_are_not_read_from_the_dispatch_packet(tmp_path, arch, as_module):
    """Without lanekit's flags, the kernel may be launched by other means, and must read it."""
    version = targets.TARGETS[arch].code_object_version
    flags = ["-DLKI_MODULE", f"-DLKI_CODE_OBJECT_VERSION={version}"] * as_module
    source = kernel_file(tmp_path, "args.i[lk_block_threads()] = lk_grid_blocks(LK_Y);")
    text = assembly(source, arch, f"-mcode-object-version={version}", *flags)
    assert f".amdhsa_user_sgpr_dispatch_ptr {int(not as_module)}" in text


@pytest.mark.parametrize("by", ["amd", "hip", "hipcc"])
def test_the_compilers_own_half_binds_as_f16(tmp_path, by):
    body = (
        "lk_global_f16 halves = lk_bind_global((_Float16 *)args.h, 1); lk_set(halves, 0, *args.h);"
    )
    assert "buffer_store_short" in assembly(kernel_file(tmp_path, body), "gfx90a", by=by)
