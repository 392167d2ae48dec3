"""Kernels of the user's own, compiled at run time: their launches, and the cache."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from project import BUILD, ROOT, run, tool
from python_package import EMU, SIM, checked, lanekit, python

KERNELS = """
#include <lanekit/device.h>
#include "value.h"
typedef struct {
    const float *x;
    float *y;
    const void *spare[2];
    struct { int count; float weights[2]; } line;
    uint8_t grid;
} arguments;
LK_KERNEL(line, arguments, args, 64)
{
    int at = lk_block_id(LK_Y) * 64 + lk_thread_id();
    if (at < args.line.count)
        args.y[at] = args.x[at] * args.line.weights[0] + args.line.weights[1] + args.grid + VALUE;
}
typedef struct { int *out; } racing;
LK_KERNEL(race, racing, args, 128) { *args.out = lk_thread_id(); }
"""
USUAL = {"spare": [None, None], "line": {"count": 1, "weights": (1, 0)}, "grid": 0}


@pytest.fixture
def source(tmp_path, monkeypatch):
    tool("clang-22")
    monkeypatch.setenv("LANEKIT_CACHE", str(tmp_path / "the cache"))
    folder = tmp_path / "a $folder; 'é' #1"
    folder.mkdir()
    (folder / "value.h").write_text("#ifndef VALUE\n#define VALUE 1\n#endif\n")
    (folder / "kernels.c").write_text(KERNELS)
    return folder / "kernels.c"


def value_in(source, device=SIM, **options):
    y = np.zeros(1, np.float32)
    lanekit.compile(source, device=device, **options).line(1, x=y, y=y, **USUAL)
    return y[0]


@pytest.mark.parametrize("name", [EMU, SIM])
def test_keywords_and_findings(source, name):
    kernels = lanekit.compile(source, defines={"VALUE": "(2 + 3)"}, device=checked(name))
    assert [(kernel.name, kernel.threads) for kernel in kernels] == [("line", 64), ("race", 128)]
    x, y = np.arange(200, dtype=np.float32)[::2], np.zeros((100, 2), np.float32)
    kernels.line(
        (1, 2), x=x, y=y[:, 1], spare=[x, None], line={"count": 100, "weights": [3, 4]}, grid=7
    )
    assert (y[:, 1] == 3 * x + 16).all() and not y[:, 0].any()
    for _ in range(2):
        with pytest.raises(lanekit.KernelError, match=r"race .*kernels.c:18"):
            kernels.race(1, out=np.zeros(1, np.int32))


def test_wrong_arguments(source):
    kernels, x = lanekit.compile(source, device=SIM), np.zeros(4, np.float32)
    for wrong, message in [
        ({"x": x.astype(np.float16)}, "x points to f32, and got f16"),
        ({"grid": 256}, "cannot hold 256"),
        ({"grid": -1}, "cannot hold -1"),
        ({"grid": 1.5}, "grid takes 1 of u8"),
        ({"line": {"count": 1, "weights": 1}}, "takes 2 of f32"),
        ({"spare": x}, "a list of 2"),
        ({"x": x[1:]}, "x overlaps part of y"),
        ({"z": 1}, "has no z"),
        ({"line": {"count": 1}}, "needs line.weights"),
    ]:
        with pytest.raises((TypeError, lanekit.InvalidArgumentError), match=message):
            kernels.line(1, **{"x": x, "y": x} | USUAL | wrong)
    for grid in 0, -1, (1, 1, 1, 1), 1 << 70:
        with pytest.raises(lanekit.InvalidArgumentError, match="grid"):
            kernels.line(grid, x=x, y=x, **USUAL)
    with pytest.raises(AttributeError, match="the file has line, race"):
        kernels.lime(1)


def test_what_the_compiler_says(source, monkeypatch, tmp_path):
    with pytest.raises(lanekit.CompileError, match=r"(?s)undeclared identifier 'touch'.*\^"):
        lanekit.compile(source, defines={"VALUE": f"touch; touch {tmp_path}/x"}, device=SIM)
    assert not (tmp_path / "x").exists()
    source.write_text(KERNELS + "#warning careful\n")
    for _ in range(2):
        with pytest.warns(UserWarning, match="careful"):
            lanekit.compile(source, device=SIM)
    source.write_text(KERNELS + "LK_WITHOUT_EMULATOR();\n")
    with pytest.raises(lanekit.Error, match="use sim:"):
        lanekit.compile(source, device=EMU)
    monkeypatch.setenv("PATH", "")
    with pytest.raises(lanekit.Error, match="apt install clang-22 lld-22"):
        lanekit.compile(source, device=SIM)


@pytest.fixture
def compilations(tmp_path, monkeypatch):
    """Counts the runs of a clang that stands in front of the real one."""
    log, wrapper = tmp_path / "log", tmp_path / "clang"
    wrapper.write_text(f'#!/bin/sh\necho >> {log}\nexec {tool("clang-22")} "$@"\n')
    wrapper.chmod(0o755)
    (tmp_path / "ld.lld").symlink_to(tool("ld.lld-22"))
    monkeypatch.setenv("LANEKIT_CLANG", str(wrapper))

    def since_last_time():
        ran = log.exists()
        log.unlink(missing_ok=True)
        return ran

    return since_last_time


def test_the_cache_follows_all_that_matters(source, compilations, tmp_path):
    def after(wanted, **options):
        seen = [(value_in(source, **options), compilations()) for _ in range(2)]
        assert seen == [(wanted, True), (wanted, False)]

    after(1)
    after(2, defines={"VALUE": 2})
    after(1, device=EMU)
    header = source.with_name("value.h")
    header.write_text("#define VALUE 3\n")
    after(3)
    source.write_text(KERNELS.replace("+ VALUE", "- VALUE"))
    after(-3)
    shutil.move(header, tmp_path)
    after(-3, includes=[tmp_path])
    header.write_text("#define VALUE 4\n")  # This one now comes first.
    after(-4, includes=[tmp_path])
    (tmp_path / "clang").write_text((tmp_path / "clang").read_text() + "# a new version\n")
    after(-4, includes=[tmp_path])


def test_an_edit_during_a_compilation_is_not_lost(source, compilations, tmp_path):
    wrapper, header = tmp_path / "clang", tmp_path / "value.h"
    shutil.move(source.with_name("value.h"), header)
    edit = f"""case "$*" in *.gpu*) echo '#define VALUE 9' > {header};; esac\n"""
    wrapper.write_text(wrapper.read_text().replace("exec ", "") + edit)
    assert [value_in(source, includes=tmp_path) for _ in range(2)] == [1, 9]


def test_damage_is_mended(source, compilations, tmp_path):
    value_in(source)
    (entry,) = (tmp_path / "the cache").glob("kernels/*.entry")
    whole = entry.read_bytes()
    for damaged in b"", whole[:-1], whole[:-900] + bytes(900)[:1] + b"\xff" + whole[-898:]:
        entry.write_bytes(damaged)
        next((tmp_path / "the cache").rglob("access.h")).write_text("damaged")
        assert compilations() and value_in(source) == 1 and entry.read_bytes() == whole


def test_processes_share_an_empty_cache(source, tmp_path):
    code = f"import lanekit; [lanekit.compile({str(source)!r}, device=d) for d in {(SIM, EMU)}]"
    env = {"LANEKIT_CACHE": str(tmp_path / "shared")}
    with ThreadPoolExecutor(4) as pool:
        assert not any(done.stderr for done in pool.map(lambda _: python(code, env=env), range(4)))
    left = sorted(path.suffix for path in (tmp_path / "shared/kernels").iterdir())
    assert left[:3] == ["", ".entry", ".entry"] and set(left[3:]) == {".so"}


def test_a_gemm_of_one_s_own(source):
    source.write_text(
        "#define LK_GEMM_EPILOGUE(sum, row, column) (sum + row)\n#include <lanekit/kernels/gemm.h>"
    )
    macros = {"NAME": "own", "TYPE": "lk_f16", "M": 64, "N": 64, "K": 32}
    kernel = lanekit.compile(
        source, defines={f"LK_GEMM_{k}": v for k, v in macros.items()}, device=checked(SIM)
    ).own
    a = np.random.default_rng(0).integers(-3, 3, (70, 70)).astype(np.float16)
    wanted = a.astype(float) @ a + np.arange(70)[:, None]
    np.testing.assert_allclose(lanekit.gemm(a, a, instance=kernel), wanted, atol=1e-2)


@pytest.mark.parametrize(
    "tile",
    [
        {"M": 96, "N": 192, "K": 64},
        {"M": 160, "N": 64, "K": 32, "STAGES": 2, "PREFETCH": 2},
        {"M": 192, "N": 64, "K": 64, "WAVES_M": 2, "WAVES_N": 4, "STAGGERED": ""},
    ],
    ids=lambda tile: f"{tile['M']}x{tile['N']}",
)
def test_a_tile_that_is_no_power_of_two_takes_every_layout(source, tile):
    source.write_text("#include <lanekit/kernels/gemm.h>")
    macros = {"NAME": "own", "TYPE": "lk_f16"} | tile
    macros |= dict.fromkeys(("TRANSPOSE_A", "TRANSPOSE_B"), "LK_GEMM_EITHER")
    kernel = lanekit.compile(
        source, defines={f"LK_GEMM_{k}": v for k, v in macros.items()}, device=checked(SIM)
    ).own
    a, b = np.random.default_rng(0).integers(-3, 3, (2, 200, 200)).astype(np.float16)
    for turn_a, turn_b in np.ndindex(2, 2):
        got = lanekit.gemm(a, b, transpose_a=turn_a, transpose_b=turn_b, instance=kernel)
        assert (
            np.asarray(got) == (a.T if turn_a else a).astype(int) @ (b.T if turn_b else b)
        ).all()


def test_the_example(tmp_path):
    env = {"PYTHONPATH": f"{BUILD}/python"}
    folder = shutil.copytree(ROOT / "examples/rope", tmp_path / "rope")
    assert "2 passed" in run(sys.executable, "-m", "pytest", cwd=folder, env=env).stdout
