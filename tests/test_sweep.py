"""scripts/sweep: killed, crashed, hung and sharded."""

import os
import re
import signal
import subprocess
import time

import pytest
from project import BUILD, ROOT, run, tool
from sweeping import AS_BUILT, DEVICE, PYTHON, hip_double, rows_in, script

SIZES = range(101, 107)
CASES = sorted(f"copy f32 {size} {who}" for size in SIZES for who in ("default", "peer:copy"))


@pytest.fixture
def spec(tmp_path):
    path = tmp_path / "my spec.toml"
    path.write_text(f'operations = "copy"\nshapes = {list(SIZES)}\nseconds = 0.001\npeers = true\n')
    return path


def sweep(spec, out, *more, command=AS_BUILT, **options):
    return script("sweep", spec, "--device", DEVICE, "-o", out, *command, *more, **options)


def meddling(folder, actions):
    """A lanekit that first runs a line of shell for those sizes, when it is asked to time them."""
    arms = "".join(
        f"*--instance=default*--shape={size}*) {line} ;;\n" for size, line in actions.items()
    )
    path = folder / "meddling"
    path.write_text(f'#!/bin/sh\ncase "$*" in\n{arms}esac\nexec "{BUILD}/lanekit" "$@"\n')
    path.chmod(0o755)
    return "--lanekit", path


def cases_in(folder):
    return sorted(row["case"] for row in rows_in(folder))


def test_a_spec_may_name_an_instance_by_its_former_name(tmp_path):
    former = "gemm_f16_256x128x32_fused"
    (spec := tmp_path / "former.toml").write_text(
        f'operations = "gemm"\nshapes = ["8x8x8"]\noptions = "--transpose-b"\nseconds = 0.001\n'
        f'instances = "{former}"\n'
    )
    sweep(spec, tmp_path / "out")
    (row,) = rows_in(tmp_path / "out")
    assert (row["status"], row["instance"]) == ("ok", former) and row["kernel"] not in ("", former)


def test_a_plus_joins_the_types_of_two_operands(tmp_path):
    (spec := tmp_path / "two.toml").write_text(
        'operations = "gemm"\nshapes = ["8x8x8"]\ntypes = "e5m2+e4m3"\nseconds = 0.001\n'
    )
    sweep(spec, tmp_path / "out")
    assert cases_in(tmp_path / "out") == ["gemm e5m2,e4m3 8x8x8 default"]


def test_the_smoke_sweep_goes_on_to_a_report_and_a_tuning(tmp_path):
    done = sweep(ROOT / "perf/sweeps/smoke.toml", tmp_path)
    rows = rows_in(tmp_path)
    assert f"{len(rows)}/{len(rows)}" in done.stderr and "not GPU times" in done.stdout
    assert {(row["status"], row["format"], row["emulated"]) for row in rows} == {
        ("ok", "1", "true")
    }
    assert all(
        int(row["useful_bytes"]) >= int(row["bytes"])
        for row in rows
        if row["instance"] == "default"
    )
    script("report", tmp_path)
    assert (tmp_path / "report.html").read_text().count("<svg") >= 6
    script("tune", tmp_path)
    (tuning,) = tmp_path.glob("*.tuning")
    assert len(re.findall("^gemm |keeps the default", tuning.read_text(), re.M)) == 3


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_it_resumes_after_a_kill(spec, tmp_path, how):
    out, started = tmp_path / "out", tmp_path / "started"
    command = meddling(
        tmp_path, {104: f'echo $$ >"{started}.new"; mv "{started}.new" "{started}"; exec sleep 600'}
    )
    words = [ROOT / "scripts/sweep", spec, "--device", DEVICE, "-o", out, *command]
    with subprocess.Popen(
        words,
        env=os.environ | PYTHON,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not started.exists():
            assert process.poll() is None
            time.sleep(0.02)
        assert "another sweep is writing" in sweep(spec, out, status=2).stderr
        # A scheduler or a terminal signals the whole group. After kill -9, the case must die too.
        (os.kill if how == signal.SIGKILL else os.killpg)(process.pid, how)
    assert process.returncode != 0
    for _ in range(500):
        state = run("ps", "-o", "stat=", "-p", started.read_text().strip(), status=None).stdout
        if state.strip()[:1] in ("", "Z"):
            break
        time.sleep(0.02)
    else:
        pytest.fail("the case outlived its sweep")
    before = rows_in(out)
    assert len(before) == 6 and {row["status"] for row in before} == {"ok"}
    assert "6 of 12 cases are done already" in sweep(spec, out).stderr
    assert cases_in(out) == CASES and rows_in(out)[:6] == before


def test_a_torn_row_is_measured_again_and_a_whole_one_is_kept(spec, tmp_path):
    out = tmp_path / "out"
    sweep(spec, out)
    (path,) = out.glob("*.csv")
    whole = path.read_bytes()
    for cut, kept in ((1, 12), (2, 11), (60, 11), (len(whole) - 20, 0)):
        path.write_bytes(whole[:-cut])
        sweep(spec, out)
        assert cases_in(out) == CASES
        assert path.read_bytes().splitlines()[: kept + 1] == whole.splitlines()[: kept + 1]
    path.write_bytes(whole.replace(b",ok,", b",", 1))
    assert "line 2: the row is damaged" in sweep(spec, out, status=2).stderr
    path.write_bytes(b"My results\n" + whole)
    assert "their own header" in script("tune", out, status=2).stderr
    path.write_bytes(whole.replace(b",1\n", b",3\n"))
    assert "the format is '3'" in sweep(spec, out, status=2).stderr


def test_a_crash_or_a_hang_is_recorded_and_the_sweep_goes_on(spec, tmp_path):
    out = tmp_path / "out"
    spec.write_text(spec.read_text().replace("peers = true", "timeout = 3"))
    actions = {
        101: "ulimit -c 0; kill -SEGV $$",
        102: "exec sleep 600",
        103: r"printf '=1+1,\n\"x\" \377' >&2; exit 2",
        104: "exit 0",
    }
    sweep(spec, out, command=meddling(tmp_path, actions), status=1)
    rows = rows_in(out)
    assert [row["status"] for row in rows] == [
        "crashed",
        "timeout",
        "refused",
        "crashed",
        "ok",
        "ok",
    ]
    assert "Segmentation fault" in rows[0]["message"] and not rows[0]["median_ms"]
    assert rows[2]["message"].startswith("'=1+1, ")
    sweep(spec, out, status=1)
    assert rows_in(out) == rows
    assert "6 ok" in sweep(spec, out, "--retry").stdout
    assert [row["shape"] for row in rows_in(out)[6:]] == ["101", "102", "103", "104"]
    assert "6 ok" in sweep(spec, out).stdout


def test_a_mistake_stops_it_before_anything_runs(spec, tmp_path):
    spec.write_text(spec.read_text() + '[[sweep]]\n[[sweep]]\ntypes = "f17"\n')
    message = sweep(spec, tmp_path / "out", "--shard", "1/9", status=2).stderr
    assert "[[sweep]] 2, key 'types'" in message and not (tmp_path / "out").exists()
    assert "I from 1 to N" in sweep(spec, tmp_path / "out", "--shard", "0/2", status=2).stderr


def test_results_of_another_commit_are_not_taken_for_done(spec, tmp_path):
    out = tmp_path / "out"
    sweep(spec, out, "--shard", "1/2")
    (path,) = out.glob("*.csv")
    path.write_text(path.read_text().replace(rows_in(out)[0]["commit"], "older"))
    assert "would mix results of commits older and" in sweep(spec, out, status=2).stderr
    sweep(spec, out, "--mix-commits")
    assert cases_in(out) == CASES


def test_each_kind_of_device_has_its_own_rows_in_a_folder(spec, tmp_path):
    spec.write_text('operations = "copy"\nshapes = 64\n')
    sweep(spec, tmp_path)
    script("sweep", spec, "-o", tmp_path, *AS_BUILT, env=hip_double(), status=1)
    found = {(row["device"], row["emulated"], row["status"]) for row in rows_in(tmp_path)}
    assert found == {(DEVICE, "true", "ok"), ("hip:0", "false", "wrong")}


def test_shards_share_a_folder_under_gnu_parallel(spec, tmp_path):
    out = tmp_path / "out"
    words = ROOT / "scripts/sweep", spec, "--device", DEVICE, "-o", out, *AS_BUILT
    environment = PYTHON | {"PARALLEL_HOME": str(tmp_path)}
    run(
        tool("parallel"), "-q", "-j4", *words, "--shard", "{}/4", ":::", 1, 2, 3, 4, env=environment
    )
    assert cases_in(out) == CASES
    # A shape's contenders stay together.
    assert sorted(len(path.read_text().splitlines()) - 1 for path in out.iterdir()) == [2, 2, 4, 4]
    assert "4 of 4 cases are done already" in sweep(spec, out, "--shard", "2/3").stderr
    assert cases_in(out) == CASES


def test_the_slurm_script_gives_each_task_a_shard(spec, tmp_path):
    def task(number, first, last, count, **options):
        names = (f"SLURM_ARRAY_TASK_{name}" for name in ("ID", "MIN", "MAX", "COUNT"))
        slurm = dict(zip(names, map(str, (number, first, last, count)), strict=True))
        words = ROOT / "perf/sweeps/array.sbatch", spec, tmp_path / "out", *AS_BUILT
        return run(*words, env=PYTHON | slurm | {"LANEKIT_DEVICE": DEVICE}, cwd=ROOT, **options)

    task(0, 0, 1, 2)
    assert len(cases_in(tmp_path / "out")) == 6
    task(1, 0, 1, 2)
    assert cases_in(tmp_path / "out") == CASES
    assert "gaps" in task(5, 2, 5, 2, status=2).stderr
