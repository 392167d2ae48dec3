"""The timing model, through the command and the scripts."""

import csv
import json
import os

import pytest
from hip_programs import hipcc
from project import BUILD, ROOT, lanekit, run
from simulating import SIMULATED, each_amd_target
from sweeping import AS_BUILT, hip_double, made_up_row, rows_in, script, write_sweep

from lanekit_perf.results import columns_for
from lanekit_perf.targets import TARGETS

pytestmark = pytest.mark.skipif(not SIMULATED, reason="no AMD target is built")
ARCH = "gfx942" if "gfx942" in SIMULATED else next(iter(SIMULATED), "")
ON_MODEL = f"--device=sim:{ARCH}", "--model"
GEMM = "gemm", "--shape=4096,4096,2048", "--transpose-b"


def model(*arguments, arch=ARCH, **options):
    words = "--model", f"--device=sim:{arch}", "--format=jsonl"
    done = lanekit("bench", *arguments, *words, **options)
    return [json.loads(line) for line in done.stdout.splitlines()]


JOBS = [
    "gemm --shape=8192,8192,8192 --transpose-b --instance=all",
    "gemm --shape=16,8192,8192 --dtype=bf16 --transpose-b",
    "gemm --shape=300,5000,4100 --dtype=i8",
    "attention --shape=1,32,8,4096,4096,128 --causal",
    "attention --shape=16,32,8,1,4096,64",
    "conv2d --shape=32,56,56,128,128,3,3 --padding=1,1",
    *(
        f"{operation} --shape={shape}"
        for operation in ("copy", "transpose", "softmax", "rmsnorm", "scan", "reduce --op=sum")
        for shape in ("3,100", "32768,4096", "2,4000000")
    ),
]


@each_amd_target
@pytest.mark.parametrize("job", JOBS)
def test_it_never_beats_the_roofline(arch, job):
    peak = TARGETS[arch].peak
    for row in model(*job.split(), arch=arch):
        assert row["gb_per_s"] <= peak.gb_per_s
        assert row["tflop_per_s"] <= peak.tflop_per_s(row["type"])
        assert row["cycles"] <= row["median_ms"] * peak.gigahertz * 1.0001e6
        assert row["kernel"].startswith((job.split()[0].replace("rmsnorm", "normalize"), "permute"))


def test_a_row_has_the_usual_columns_and_the_model_s():
    (row,) = model(*GEMM, "--instance=gemm_f16_large")
    assert list(row) == [name for name in columns_for(True) if name not in ("label", "message")]
    assert (row["modelled"], row["format"]) == (True, 2)
    assert ARCH != "gfx942" or row["blocks"] == 16 * 16
    assert row["hardware"].startswith("modelled") and row["tolerance_used"] is None
    assert row | {"date": 0} == model(*GEMM, "--instance=gemm_f16_large")[0] | {"date": 0}


def test_the_limit_names_the_resource():
    if ARCH != "gfx942":
        pytest.skip("no gfx942")
    limits = {
        "gemm --shape=8192,8192,8192 --dtype=f32 --transpose-b": "matrix",
        "copy --shape=32768,4096": "memory",
        "softmax --shape=1,1000000": "blocks",
        "copy --shape=0,4": "launch",
    }
    assert {job: model(*job.split())[0]["limit"] for job in limits} == limits


def test_the_library_splits_k_for_the_modelled_part():
    few, many = (model("gemm", "--shape=64,64,65536", f"--compute-units={n}")[0] for n in (4, 64))
    assert many["blocks"] > few["blocks"] and many["median_ms"] < few["median_ms"] / 4
    assert "with 64 CUs" in many["hardware"]


def test_the_report_has_lines_and_a_timeline(tmp_path):
    text = lanekit("bench", *GEMM, *ON_MODEL, "--trace", tmp_path / "trace.json").stdout
    assert "(modelled" in text.splitlines()[0] and "kernels/gemm/" in text
    assert "block  0 wave  3" in text
    trace = json.loads((tmp_path / "trace.json").read_text())
    names, ends = [], {}
    for event in trace["traceEvents"]:
        if event["ph"] == "M":
            names.append(event["args"]["name"])
            continue
        assert event["ph"] == "X" and event["ts"] >= ends.get(event["tid"], 0) - 1e-6
        ends[event["tid"]] = event["ts"] + event["dur"]
    assert "modelled" in names[0] and len(ends) == len(names) - 1 >= 4


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--model --device=emu:gfx942", "use sim:gfx942"),
        ("--trace=t.json", "--trace needs --model"),
        ("--compute-units=8", "needs --model"),
        ("--model --check", "does not go with --model"),
        ("--model --cache=0", "does not go with --model"),
        ("--model --compute-units=0", "not one positive number"),
        ("--model --compute-units=4294967297", "not one positive number"),
        ("--model --compute-units=2000", "up to 1024"),
        ("--model --trace=missing/t.json", "missing/t.json"),
        ("--model --instance=peer:copy", "cannot run this copy"),
    ],
)
def test_bad_usage(tmp_path, words, message):
    command = "bench", "copy", "--shape=8", f"--device=sim:{ARCH}", *words.split()
    assert message in lanekit(*command, status=2, cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


def test_a_program_is_modelled_by_its_environment():
    settings = {"LANEKIT_MODEL": "1", "LANEKIT_DEVICE": f"sim:{ARCH}"}
    report = run(BUILD / "quickstart", env=settings).stderr
    assert "reverse_tiles: " in report and "(modelled" in report and "reverse.c:" in report
    settings["LANEKIT_DEVICE"] = f"emu:{ARCH}"
    assert "LANEKIT_MODEL" in run(BUILD / "quickstart", env=settings, status=1).stderr


def test_a_hip_program_is_modelled_and_still_computes(tmp_path):
    folder = tmp_path / 'a "folder" \\ é'
    folder.mkdir()
    source = (ROOT / "examples/hip_race/total.cpp").read_text().replace("step < 128", "true")
    (tmp_path / "total.cpp").write_text(f"#line 1 {json.dumps(str(folder / 'x.cpp'))}\n{source}")
    hipcc(tmp_path / "total.cpp", "-o", tmp_path / "total")
    start, trace = ("exec", "--device", "sim:gfx90a", "--model"), folder / "trace.json"
    done = lanekit(*start, "--mhz", "1000", "--trace", trace, tmp_path / "total")
    assert done.stdout == "the total is 32896\n"
    assert "(modelled, uncalibrated)" in done.stderr and "1.00 GHz" in done.stderr
    lines = {each["args"].get("line") for each in json.loads(trace.read_text())["traceEvents"]}
    assert f"{folder}/x.cpp:18" in lines
    assert lanekit(*start, "--no-run", tmp_path / "total").stdout == "the total is 1\n"
    trace.unlink()
    assert "no kernel" in lanekit(*start, "--trace", trace, "true", status=2).stderr
    assert not list(folder.iterdir())


SPEC = """
model = true
operations = "gemm"
shapes = [[2048, 2048, 1024], [256, 256, 4096]]
options = "--transpose-b"
instances = "all"
peers = true
"""


def sweep(folder, name, *words, spec=SPEC, **options):
    (folder / "spec.toml").write_text(spec)
    words = folder / "spec.toml", "-o", folder / name, f"--device=sim:{ARCH}", *AS_BUILT, *words
    return script("sweep", *words, env={"LANEKIT_CACHE": str(folder / "cache")}, **options)


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    assert "(modelled, not measured)" in sweep(folder, "first").stdout
    return folder


def times_in(folder):
    return {row["case"]: row["median_ms"] for row in rows_in(folder)}


def test_a_sweep_keeps_its_predictions(swept):
    assert {(row["modelled"], row["format"]) for row in rows_in(swept / "first")} == {("true", "2")}
    damaged, *others = entries = sorted((swept / "cache/model").iterdir())
    whole = damaged.read_bytes()
    damaged.write_bytes(bytes(8) + whole[8:])
    for path in entries:
        os.utime(path, (1, 1))
    sweep(swept, "second", "--model", spec=SPEC.replace("model = true", ""))
    assert times_in(swept / "second") == times_in(swept / "first")
    assert damaged.read_bytes()[:8] == whole[:8]
    assert others and all(path.stat().st_mtime == 1 for path in others)
    sweep(swept, "smaller", spec=SPEC + "compute_units = 8")
    assert not set(times_in(swept / "smaller").items()) & set(times_in(swept / "first").items())


def test_a_report_marks_the_model_and_compares_it_with_no_gpu(swept):
    shape, instance = "2048x2048x1024", "default"
    measured = write_sweep(swept / "gpu", [made_up_row(shape, instance, 1, options="transpose-b")])
    script("report", measured, swept / "first", "-o", swept / "report.html")
    page = (swept / "report.html").read_text()
    assert "modelled, not measured" in page and "What limits each case" in page
    assert "their times are not compared" in page


def test_a_modelled_row_cannot_pass_for_measured(swept):
    rows = [row | {"modelled": "false"} for row in rows_in(swept / "first")]
    assert "disagrees" in script("report", write_sweep(swept / "edited", rows), status=2).stderr


def test_a_gpu_follows_a_modelled_tuning_file(swept):
    slowest = "gemm_f16_tiny_any"
    rows = [
        row
        | ({"median_ms": "1e-6", "low_ms": "", "high_ms": ""} if row["instance"] == slowest else {})
        for row in rows_in(swept / "first")
    ]
    script("tune", write_sweep(swept / "skewed", rows), "-o", swept / "model.tuning")
    assert "modelled" in (swept / "model.tuning").read_text()
    tuned = {"LANEKIT_TUNING": str(swept / "model.tuning")}
    job = "gemm", "--shape=2048,2048,1024", "--transpose-b"
    assert model(*job, env=tuned)[0]["kernel"] == slowest
    listed = lanekit("bench", *job, "--list", "--format=csv", env=tuned | hip_double()).stdout
    assert next(csv.DictReader(listed.splitlines()))["kernel"] == slowest


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (SPEC + "profile = true", "key 'profile'"),
        (SPEC + "mhz = 1.4", "positive whole number"),
        (SPEC.replace("true", "false", 1) + "chiplets = 2", "needs model = true"),
        (SPEC + "[[sweep]]\n[[sweep]]\nmodel = false", "the same model"),
    ],
)
def test_bad_specs(tmp_path, spec, message):
    assert message in sweep(tmp_path, "out", spec=spec, status=2).stderr
