"""Each promised compile error, beside a control that compiles."""

import pytest
from project import ROOT, compiler, kernel_file, run, tool

BEFORE = """
LK_DEVICE void takes_global(lk_global_f32 buffer) { lk_set(buffer, 0, 1); }
LK_DEVICE void global_to_lds(lk_global_f32 from, lk_shared_f32 to) { lk_set(to, 0, lk_get(from, 0)); }
#define ONE(X) X(LK_SPACE_GLOBAL, takes_global)
#define TWO(X) X(LK_SPACE_GLOBAL, LK_SPACE_SHARED, global_to_lds)
"""
START = """LK_SHARED_BUFFER(float, lds, 64);
lk_global_f32 global = lk_bind_global(args.f, 64);
LK_STATIC_BUFFER(float, 4) four; LK_FILL(four, 1); lk_store(lds, 0, &four); lk_store(global, 0, &four);
"""

# The line with a gap, what is right and what is wrong in that gap, and a part of the message.
ERRORS = {
    "lds_for_global": ("takes_global({});", "global", "lds", "lk_shared_f32"),
    "bind_to_another_space": (
        "{} b = lk_bind_global(args.f, 1); lk_set(b, 0, 1);",
        "lk_global_f32",
        "lk_lds_f32",
        "",
    ),
    "bind_to_another_type": (
        "lk_global_f32 b = lk_bind_global({}, 1); lk_set(b, 0, 1);",
        "args.f",
        "args.i",
        "",
    ),
    "store_to_constant": (
        "lk_store({}(args.c, 4), 0, &four);",
        "lk_bind_global",
        "lk_bind_constant",
        "read-only",
    ),
    "atomic_on_constant": (
        "lk_atomic_add({}(args.c, 4), 0, 1, LK_SCOPE_DEVICE);",
        "lk_bind_global",
        "lk_bind_constant",
        "read-only",
    ),
    "mixed_types": (
        "lk_load(&four, lk_bind_global({}, 4), 0);",
        "args.c",
        "args.i",
        "different element types",
    ),
    "f16_for_bf16": (
        "LK_STATIC_BUFFER({}, 2) two; lk_load(&two, lk_bind_global(args.h, 2), 0);",
        "lk_f16",
        "lk_bf16",
        "different element types",
    ),
    "float_as_bits": ("args.h[0] = {};", "LK_CONVERT(lk_f16, 1.5f)", "1.5f", ""),
    "short_list": ("LK_ASSIGN(four, 1, 2, {});", "3, 4", "3", "length"),
    "long_list": ("LK_ASSIGN(four, 1, 2, {});", "3, 4", "3, 4, 5", "length"),
    "wide_access": (
        "LK_STATIC_BUFFER(float, {}) many; lk_load(&many, global, 0);",
        "16",
        "17",
        "at most 64 bytes",
    ),
    "many_registers": (
        "LK_STATIC_BUFFER(float, {}) big; LK_CLEAR(big); lk_set(lk_bind_local(&big), 0, 1);",
        "64",
        "65",
        "at most 64 elements",
    ),
    "narrow_atomic": (
        "lk_atomic_load(lk_bind_global({}, 1), 0, LK_SCOPE_DEVICE);",
        "args.i",
        "args.h",
        "lk_f16x2",
    ),
    "no_row_for_a_space": ("LK_BY_SPACE(ONE, {})(global);", "global", "lds", ""),
    "no_row_for_two_spaces": (
        "LK_BY_SPACES(TWO, {})(global, lds);",
        "global, lds",
        "lds, global",
        "",
    ),
    "no_matrix_instruction": (
        "LK_MMA_OPERAND({}) a; LK_MMA_SUMS(float) d; LK_CLEAR(a); LK_CLEAR(d); lk_mma(&d, &a, &a);",
        "lk_f16",
        "double",
        "no matrix instruction",
    ),
    "odd_segment": (
        "args.i[0] = lk_shuffle(lk_segment({}), args.n, 0);",
        "8",
        "24",
        "power of two",
    ),
    "huge_lds": (
        "LK_SHARED_BUFFER(float, big, {}); lk_set(big, 0, 1);",
        "1000",
        "100000",
        "larger than",
    ),
}
COMPILERS = ["amd", "gcc", "hip", "nvcc"]


def build(folder, name, body, *flags, status, **kernel):
    return run(
        *compiler(name),
        *flags,
        kernel_file(folder, body, **kernel),
        "-o",
        folder / "out",
        status=status,
    )


@pytest.mark.parametrize("name", [*COMPILERS, "hipcc"])
def test_the_controls_compile(tmp_path, name):
    lines = ["{" + line.format(right) + "}" for line, right, _, _ in ERRORS.values()]
    build(tmp_path, name, START + "\n".join(lines), before=BEFORE, status=0)


@pytest.mark.parametrize("name", COMPILERS)
@pytest.mark.parametrize("error", ERRORS)
def test_error(tmp_path, name, error):
    line, _, wrong, message = ERRORS[error]
    done = build(tmp_path, name, START + line.format(wrong), before=BEFORE, status=None)
    assert done.returncode != 0 and message in done.stderr
    assert "user.c:103" in done.stderr or "user.c(103)" in done.stderr


TILE = """LK_STATIC_BUFFER(__typeof__(four), 1) share; LK_CLEAR(share);
lk_tile tile = lk_tile_strided(16, 16, 16); lk_distribution spread = lk_distribute(64, 16, 16);
"""
MMA = "LK_MMA_OPERAND(lk_f16) a; LK_MMA_SUMS(float) d;"
SLIPS = {
    "lk_store(&four, global, 0);": "swapped",
    "lk_store(global, &four, 0);": "swapped",
    "lk_store(&four, 0, global);": "swapped",
    "lk_load(global, 0, &four);": "swapped",
    "lk_load(four, global, 0);": "& is missing",
    "lk_store(global, 0, four);": "& is missing",
    "lk_load_fast(four, global, 0, 0);": "& is missing",
    "lk_update(LK_UPDATE_ADD, global, 0, four);": "& is missing",
    TILE + "lk_tile_load(share, global, tile, spread);": "& is missing",
    TILE + "lk_tile_store(&share, global, tile, spread);": "swapped",
    MMA + "lk_mma(&d, a, &a);": "& missing",
    "lk_set(lk_bind_local(four), 0, 1);": "& missing",
    "args.f[0] = lk_get(args.c, 0);": "lk_bind_global",
    "lk_set(0, global, 1);": "takes a buffer",
    "lk_atomic_or(args.i, 0, 1, LK_SCOPE_DEVICE);": "lk_bind_global",
    "lk_atomic_or(global, 0, 1, LK_SCOPE_DEVICE);": "take integers",
}


@pytest.mark.parametrize("name", COMPILERS)
@pytest.mark.parametrize("slip", SLIPS, ids=lambda slip: slip.splitlines()[-1])
def test_a_slip_is_one_short_error_that_names_it(tmp_path, name, slip):
    lines = build(tmp_path, name, START + slip, status=None).stderr.splitlines()
    errors = [line for line in lines if "error: " in line]
    assert len(errors) == 1 and SLIPS[slip] in errors[0] and len(lines) < 30, "\n".join(lines)


def test_a_block_over_the_limit(tmp_path):
    assert "1 to 1024 threads" in build(tmp_path, "gcc", "", threads=1025, status=1).stderr


INDEX_ERRORS = {
    "args.f[0] = LK_AT(big, 64);": "out of range",
    "LK_STATIC_FOR(i, 4) args.f[i] = LK_AT(big, i - 1);": "out of range",
    "LK_STATIC_BUFFER(float, 8) run; LK_GET_RUN(run, big, 8); args.f[0] = LK_AT(run, 0);": "out of range",
    "args.f[0] = LK_AT(big, args.n);": "not a compile-time constant",
}
BIG = "LK_STATIC_BUFFER(float, 64) big; LK_FILL(big, args.c[0]);\n"


@pytest.mark.parametrize("name", ["amd", "hip", "hipcc", "gcc"])
@pytest.mark.parametrize("line", INDEX_ERRORS)
def test_a_bad_static_index_is_a_short_error(tmp_path, name, line):
    message = build(tmp_path, name, BIG + line, status=1).stderr
    assert INDEX_ERRORS[line] in message and "user.c:101" in message
    assert name == "gcc" or len(message.splitlines()) < 15


def test_nvcc_catches_the_range(tmp_path):
    done = build(tmp_path, "nvcc", BIG + next(iter(INDEX_ERRORS)), status=None)
    assert done.returncode != 0 and "lk_static_index_out_of_range" in done.stderr


def test_host_code_gets_a_report_at_run_time(tmp_path):
    (tmp_path / "host.c").write_text(
        "#include <lanekit/lanekit.h>\nint main(int n, char **words) { LK_STATIC_BUFFER(int, 2) two; LK_CLEAR(two);\nreturn LK_AT(two, n); }"
    )
    run(tool("gcc"), f"-I{ROOT}/include", "host.c", cwd=tmp_path)
    run(tmp_path / "a.out")
    assert "host.c:3: index 2 is outside" in run(tmp_path / "a.out", "x", status=-6).stderr


LARGEST = """LK_STATIC_BUFFER(float, LK_MAX_STATIC_ITERATIONS) all;
LK_STATIC_FOR(i, 4) LK_STATIC_FOR(j, 8) LK_STATIC_FOR(k, LK_SIZE(all) / 32) LK_AT(all, i * 64 + j * 8 + k) = args.c[i + j + k];
LK_STATIC_FOR(i, 16) LK_STATIC_FOR(j, i) LK_AT(all, j) += LK_AT(all, 16 * i);
LK_STATIC_FOR(i, LK_SIZE(all)) lk_set(lk_bind_global(args.f, args.n), i, LK_AT(all, 255 - i));"""


@pytest.mark.parametrize("name", ["amd", "hip", "gcc"])
@pytest.mark.parametrize("level", ["-O0", "-Og", "-O1", "-O2", "-O3", "-Os", "-Oz"])
def test_correct_code_compiles_at_every_level(tmp_path, name, level):
    lenient = ["-ULK_STRICT_INDICES"] if level not in ("-O2", "-O3") else []
    assert build(tmp_path, name, LARGEST, level, "-Wall", *lenient, status=0).stderr == ""


@pytest.mark.parametrize("level", ["-O0", "-Og", "-O1", "-O2", "-Os", "-Oz"])
@pytest.mark.parametrize("instance", ["gemm_f16_kn", "softmax_f16", "transpose_f32"])
def test_shipped_kernels_compile_at_every_level(tmp_path, instance, level):
    done = run(
        *compiler("amd"), level, *ROOT.glob(f"device/*/{instance}.c"), "-o", tmp_path / "out"
    )
    assert done.stderr == ""


@pytest.mark.parametrize(
    ("arch", "has"),
    [
        ("gfx908", ["float"]),
        ("gfx1030", []),
        ("gfx90a", ["float"]),
        ("gfx942", ["float", "lk_e4m3fnuz"]),
        ("gfx950", ["float", "lk_e5m2"]),
        ("gfx1100", []),
        ("gfx1201", ["lk_e5m2"]),
        ("sm_90", ["lk_e5m2"]),
    ],
)
@pytest.mark.parametrize("name", ["float", "lk_e4m3fnuz", "lk_e5m2"])
def test_a_matrix_instruction_that_the_target_lacks(tmp_path, arch, has, name):
    body = f"""LK_STATIC_ASSERT(LK_MMA_SUPPORTS({name}, {name}) == {int(name in has)}, "misreported");
    LK_MMA_OPERAND({name}) a; LK_MMA_SUMS(float) d; LK_CLEAR(a); LK_CLEAR(d); lk_mma(&d, &a, &a);"""
    source = kernel_file(tmp_path, body)
    errors = run(
        *compiler("gcc", arch), "-fsyntax-only", source, status=int(name not in has)
    ).stderr
    assert ("no matrix instruction" in errors) == (name not in has) and "misreported" not in errors
