"""Sweeps of a user's own kernels, and the tools from an install."""

import json

import pytest
from project import BUILD, ROOT, cached, install, run
from python_package import ARCH, EMU, SIM, lanekit
from sweeping import AS_BUILT, PYTHON, rows_in, script

SCALE = """
#include <lanekit/device.h>
typedef struct { const SWEEP_TYPE *x; const int *rows; SWEEP_TYPE *y; int columns; float by; } arguments;
LK_KERNEL(gather, arguments, args, THREADS)
{
    int row = lk_block_id(LK_X), from = args.rows[row];
    for (int i = lk_thread_id(); i < args.columns - (FAULT == 1); i += THREADS)
        args.y[row * args.columns + i] = args.by * args.x[from * args.columns + i];
#if FAULT == 2
#error not this one
#elif FAULT == 3
    args.y[0] = (float)lk_thread_id();
#elif FAULT == 4
    float held[300];
    _Pragma("unroll") for (int i = 0; i < 300; i++) held[i] = ((const volatile float *)args.x)[i];
    _Pragma("unroll") for (int i = 0; i < 300; i++) ((volatile float *)args.y)[i] = held[i];
#endif
}
"""
SPEC = """
kernel = "gather.c"
types = "f32"
defines = { THREADS = [64, 1024], FAULT = 0 }
axes = ["count", "columns"]
shapes = [[4, 8192], [20000, 64]]
check_shape = [5, 70]
grid = "count"
flops = "count * columns"
reference = "wanted.py:gather"
seconds = 0.001
[arguments]
x = [9, "columns"]
rows = { shape = ["count"], below = 9 }
y = ["count", "columns"]
columns = "columns"
by = 0.5
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "gather.c").write_text(SCALE)
    (tmp_path / "wanted.py").write_text(
        "def gather(x, rows, by):\n    print('noise', end='')\n    return by * x[rows]\n"
    )
    return tmp_path


def sweep(folder, spec, *words, device=SIM, **options):
    (folder / "spec.toml").write_text(spec)
    chosen = [f"--device={device}", *["--model"] * (device == SIM)]
    return script(
        "sweep", folder / "spec.toml", "-o", folder / "out", *chosen, *AS_BUILT, *words, **options
    )


def test_shards_resuming_tuning_and_the_report(folder):
    for shard in "1/2", "2/2":
        assert sweep(folder, SPEC, "--shard", shard).stdout.startswith("2 ok")
    rows = rows_in(folder / "out")
    assert rows[0]["case"] == "gather f32 4x8192 own:gather THREADS=64 FAULT=0"
    assert (rows[0]["bytes"], rows[0]["flops"], rows[0]["blocks"]) == (
        str(4 * (13 * 8192 + 4)),
        str(4 * 8192),
        "4",
    )
    assert "4 of 4 cases are done" in sweep(folder, SPEC).stderr
    assert "modelled ms" in script("tune", folder / "out", "-o", folder / "best.json").stdout
    assert json.loads((folder / "best.json").read_text())["clock"] == "model"
    for shape, threads in ((3, 9000), "1024"), ((15000, 60), "64"):
        assert lanekit.tuned_defines(folder / "best.json", "gather", shape) == {
            "THREADS": threads,
            "FAULT": "0",
        }
    with pytest.raises(lanekit.InvalidArgumentError, match="no gather of f16"):
        lanekit.tuned_defines(folder / "best.json", "gather", (1, 1), "f16")
    assert not script("report", folder / "out").stderr
    assert (
        "gather THREADS=1024 FAULT=0"
        in (folder / "out/report.html").read_text().partition("fastest variants")[2]
    )
    (folder / "gather.c").write_text(SCALE.replace("args.by *", "-args.by *"))
    assert sweep(folder, SPEC, "--shard=1/2", status=1).stdout.startswith("2 wrong")


def test_each_failure_is_a_row_with_its_reason(folder):
    spec = SPEC.replace("[64, 1024], FAULT = 0", "1024, FAULT = [1, 2, 3, 4]").replace(
        ", [20000, 64]", ""
    )
    sweep(folder, spec, status=1)
    reasons = {
        "wrong": ", 69] is ",
        "uncompiled": "not this one",
        "failed": "race",
        "spilled": "spills",
    }
    rows = rows_in(folder / "out")
    assert [row["status"] for row in rows] == list(reasons)
    assert all(reasons[row["status"]] in row["message"] and not row["median_ms"] for row in rows)
    script("report", folder / "out")
    assert "no variant has a time" in script("tune", folder / "out", status=2).stderr


def test_variants_are_timed_on_a_device(folder):
    spec = SPEC.replace("[64, 1024]", "64").replace(", [20000, 64]", "")
    sweep(folder, spec, device=EMU)
    (row,) = rows_in(folder / "out")
    assert int(row["samples"]) >= 5 and row["copies"] == "5" and float(row["median_ms"]) > 0
    assert row["emulated"] == "true" and "modelled" not in row


GEMM = """
operations = "gemm"
shapes = [[2048, 2048, 512]]
options = "--transpose-b"
instances = "gemm_f16_large"
kernel = "mine.c"
defines = { LK_GEMM_M = [256, 64] }
check_shape = [70, 130, 40]
"""


def test_a_gemm_competes_with_the_shipped_ones(folder):
    macros = "NAME mine", "TYPE SWEEP_TYPE", "N 256", "K 64", "TRANSPOSE_B 1"
    macros += "WAVES_M 2", "WAVES_N 4", "STAGGERED"
    source = "".join(f"#define LK_GEMM_{each}\n" for each in macros)
    (folder / "mine.c").write_text(f"{source}#include <lanekit/kernels/gemm.h>\n")
    sweep(folder, GEMM)
    shipped, twin, other = rows_in(folder / "out")
    assert twin["case"] == "gemm f16 2048x2048x512 transpose-b own:mine LK_GEMM_M=256"
    assert (shipped["flops"], shipped["bytes"]) == (other["flops"], other["bytes"])
    assert ARCH != "gfx942" or twin["median_ms"] == shipped["median_ms"] != other["median_ms"]
    script("tune", folder / "out")
    assert "own:" not in next(folder.glob("out/*.tuning")).read_text()
    assert "LK_GEMM_M" in next(folder.glob("out/*.variants.json")).read_text()
    assert "not --alpha" in sweep(folder, GEMM.replace("-b", "-b --alpha 2"), status=2).stderr


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"gather.c"', '"gone.c"', "key 'kernel': there is no"),
        ('kernel = "gather.c"', 'operations = "copy"', "it needs kernel"),
        ('grid = "count"', 'grid = "count / 2"', "key 'grid': 'count / 2' is 2.5, and not a size"),
        ('grid = "count"', 'grid = "cuont"', "unknown name, cuont"),
        ('grid = "count"', 'grid = "1 // (count - 4)"', "at the shape [4, 8192]"),
        ('grid = "count"', "", "key 'grid': it is missing"),
        ("[5, 70]", "[5]", "key 'check_shape'"),
        ("[4, 8192]", "[4]", "key 'shapes'"),
        ("below", "under", "and no under"),
        ("FAULT = 0", "FAULT = []", "key 'defines'"),
        ("FAULT = 0", "count = 1", "the name of an axis"),
        ("wanted.py:gather", "wanted.py", "a file and a function"),
        ('"f32"', '"f33"', "key 'types'"),
        ("seconds = 0.001", 'instances = "all"', "for shipped operations"),
        ("FAULT = 0", ", ".join(f"M{i} = [1, 2]" for i in range(40)), "over the limit"),
    ],
)
def test_a_bad_spec_runs_nothing(folder, old, new, message):
    assert message in sweep(folder, SPEC.replace(old, new), status=2).stderr
    assert not (folder / "out").exists()


def test_the_tools_work_from_a_moved_install(folder):
    command = install(folder) / "bin/lanekit"

    def tool(*words, env=PYTHON, **options):
        return run(command, *words, cwd=folder, env=env, **options)

    (folder / "spec.toml").write_text(SPEC.replace("[64, 1024]", "64"))
    assert "2 ok" in tool("sweep", "spec.toml", "-o", "out", "--model", "--device", SIM).stdout
    assert "THREADS=64" in tool("tune", "out").stdout
    assert "report.html" in tool("report", "out").stdout
    assert "softmax_f16" in tool("isa-report", "--arch", ARCH, "--kernel", "softmax").stdout
    assert "LANEKIT_PYTHON" in tool("tune", "out", env={"LANEKIT_PYTHON": "none"}, status=2).stderr


def test_a_variant_is_timed_on_a_gpu(folder):
    if "NOTFOUND" in cached("LANEKIT_HIP_INCLUDE"):
        pytest.skip("no HIP back end")
    (folder / "spec.toml").write_text(SPEC.replace("[64, 1024]", "64").replace(", [20000, 64]", ""))
    start = BUILD / "lanekit", "exec", "--device", SIM, "--", ROOT / "scripts/sweep", *AS_BUILT
    run(*start, "spec.toml", "-o", "out", "--device=hip:0", cwd=folder, env=PYTHON)
    assert [(row["device"], row["status"]) for row in rows_in(folder / "out")] == [("hip:0", "ok")]
