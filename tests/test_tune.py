"""scripts/tune, and the library following what it writes."""

import re

from project import TARGETS, lanekit
from sweeping import AS_BUILT, DEVICE, bench, hip_double, made_up_row, script, write_sweep

SMALL, MIDDLE, LARGE = "gemm_f16_tiny_any", "gemm_f16_any", "gemm_f16_large"
EMULATED = {"emulated": "true", "device": DEVICE, "arch": TARGETS[0]}


def timed(shape, times, options="transpose-b", **columns):
    return [made_up_row(shape, name, ms, options=options, **columns) for name, ms in times.items()]


def entries_of(path):
    lines = (line.partition("#")[0].split() for line in path.read_text().splitlines())
    return [" ".join(words[1:]) for words in lines if words[:1] == ["gemm"]]


def test_the_fastest_valid_instance_wins(tmp_path):
    rows = [
        *timed("8x8x8", {"default": 3, "peer:rocblas": 0.1, SMALL: 1, MIDDLE: 2}),
        *timed("8x8x8", {LARGE: 0.5}, status="wrong"),
        *timed("2x8x8x8", {SMALL: 2, MIDDLE: 1}, "transpose-a"),
        # The file has no place for an activation, so both variants have a say.
        *timed("9x9x9", {SMALL: 1, MIDDLE: 1.1}, ""),
        *timed("9x9x9", {SMALL: 2, MIDDLE: 1}, "activation=relu"),
        *timed("7x7x7", {SMALL: 1}, samples=1),
    ]
    script("tune", write_sweep(tmp_path / "sweep", rows))
    assert entries_of(tmp_path / "sweep/gfx942-Made-up-GPU.tuning") == [
        f"f16 nn 1 9 9 9 {MIDDLE} 0",
        f"f16 nt 1 8 8 8 {SMALL} 0",
        f"f16 tn 2 8 8 8 {MIDDLE} 0",
    ]


def test_two_types_and_block_scales_have_entries_of_their_own(tmp_path):
    rows = [
        *timed("8x8x8", {"plain": 1}, type="e4m3"),
        *timed("8x8x8", {"mixed": 1}, type="e4m3,e5m2"),
        *timed("8x8x8", {"scaled": 1}, "transpose-b block-scale-a", type="e4m3"),
    ]
    script("tune", write_sweep(tmp_path / "sweep", rows), "-o", tmp_path / "t")
    assert entries_of(tmp_path / "t") == [
        "e4m3 nt 1 8 8 8 plain 0",
        "e4m3,e5m2 nt 1 8 8 8 mixed 0",
        "e4m3/128 nt 1 8 8 8 scaled 0",
    ]


def test_the_default_stays_unless_a_rival_is_clearly_faster(tmp_path):
    rows = [
        *timed("8x8x8", {"default": 1, SMALL: 1.5}, stable="true"),
        *timed("9x9x9", {"default": 1, SMALL: 0.99}, stable="true"),
    ]
    said = script("tune", write_sweep(tmp_path / "sweep", rows), "-o", tmp_path / "t").stderr
    assert entries_of(tmp_path / "t") == ["f16 nt 1 8 8 8 default 0", "f16 nt 1 9 9 9 default 0"]
    assert "for 2 more" in said and "stable" not in said
    assert re.findall("is (slower|within noise)", (tmp_path / "t").read_text()) == [
        "slower",
        "within noise",
    ]


def test_unstable_times_are_pointed_out(tmp_path):
    rows = timed("8x8x8", {"default": 2, SMALL: 1}, stable="false")
    assert "no case was stable" in script("tune", write_sweep(tmp_path / "sweep", rows)).stderr


def test_a_file_may_have_exactly_its_limit_of_lines(tmp_path):
    for lines, status in (2**20, 0), (2**20 + 1, 2):
        (tmp_path / "t").write_text(
            f"lanekit-tuning 1\ndevice {DEVICE}\n" + "\n" * (lines - 3) + "end 0\n"
        )
        done = lanekit(
            "bench",
            "gemm",
            "--shape=8,8,8",
            "--list",
            env={"LANEKIT_TUNING": str(tmp_path / "t")},
            status=status,
        )
        assert ("the limit is" in done.stderr) == bool(status)


def test_the_library_runs_the_tuned_kernel(tmp_path):
    def kernels(shape, tuning):
        words = "bench", "gemm", "--shape", shape, "--transpose-b", "--profile"
        text = lanekit(*words, env={"LANEKIT_TUNING": str(tuning)}).stdout
        return re.findall(r"^(\w+) on emu:\w+, in instr", text, re.M)

    sweep = write_sweep(tmp_path / "sweep", timed("8x16x32", {SMALL: 2, LARGE: 1}, **EMULATED))
    assert "no GPU will take it" in script("tune", sweep, "-o", tmp_path / "t").stderr
    assert kernels("8x16x32", tmp_path / "t") == kernels("9x16x32", tmp_path / "t") == [LARGE]
    assert kernels("8x16x32", "") == ["gemm_f16_skinny"]
    assert kernels("33x16x32", tmp_path / "t") == kernels("33x16x32", "") != [LARGE]

    rows = timed("8x8x512", {"default": 3, SMALL: 3}, **EMULATED)
    rows += timed("8x8x512", {SMALL: 2, MIDDLE: 1}, "transpose-b split-k=4", **EMULATED)
    script("tune", write_sweep(tmp_path / "split", rows), "-o", tmp_path / "t")
    assert entries_of(tmp_path / "t") == [f"f16 nt 1 8 8 512 {MIDDLE} 4"]
    assert kernels("7x8x512", tmp_path / "t") == [MIDDLE, "gemm_parts_f32"]


def test_a_file_serves_its_own_kind_of_device_alone(tmp_path):
    gpu, problem = hip_double(), ("gemm", "--shape=8,8,8", "--transpose-b", "--list")
    hardware = bench(*problem, env=gpu)[0]["hardware"]
    rows = [
        *timed("8x8x8", {SMALL: 2, LARGE: 1}, hardware=hardware),
        *timed("8x8x8", {SMALL: 1}, hardware="Another GPU"),
        *timed("8x8x8", {SMALL: 1}, **EMULATED),
    ]
    sweep, out = write_sweep(tmp_path / "sweep", rows), tmp_path / "out"
    assert "pick with --device" in script("tune", sweep, "-o", out, status=2).stderr
    files = dict(re.findall(r"^(.*): 1 shape for (.*)$", script("tune", sweep).stdout, re.M))
    assert len(files) == 3
    for path, platform in files.items():
        tuned = gpu | {"LANEKIT_TUNING": path}
        if hardware in platform:
            assert bench(*problem, env=tuned)[0]["kernel"] == LARGE
        else:
            assert "for another device" in lanekit("bench", *problem, env=tuned, status=2).stderr

    script("tune", sweep, "--device", "Another", "-o", out)
    (tmp_path / "spec.toml").write_text('operations = "gemm"\nshapes = "8x8x8"\n')
    words, tuned = (tmp_path / "spec.toml", "--list", *AS_BUILT), gpu | {"LANEKIT_TUNING": str(out)}
    assert "for another device" in script("sweep", *words, env=tuned, status=2).stderr
    out.write_text(out.read_text().replace(" Another GPU", ""))
    assert script("sweep", *words, env=tuned).stdout == "gemm f16 8x8x8 default\n"


def test_a_sweep_without_instances_is_refused(tmp_path):
    sweep = write_sweep(tmp_path / "sweep", timed("8x8x8", {"default": 1}))
    assert 'instances = "all"' in script("tune", sweep, status=2).stderr
    assert not list(sweep.glob("*.tuning"))
