"""An output appears whole or not at all, whatever stops the command."""

import os
import signal

import numpy as np
import pytest
from project import BUILD, TARGETS, lanekit, run, tool

COPY = ["run", "copy", "in.npy", "--device", f"emu:{TARGETS[0]}", "-o"]


@pytest.fixture
def folder(tmp_path):
    np.save(tmp_path / "in.npy", np.arange(100_000, dtype=np.float32))
    (tmp_path / "out").mkdir()
    (tmp_path / "out/old.npy").write_text("precious")
    return tmp_path


def test_a_full_disk(folder):
    if run(tool("unshare"), "-rm", "true", status=None).returncode:
        pytest.skip("no user namespaces")
    script = """mount -t tmpfs -o size=64k none out && echo precious >out/old.npy
                "$@" out/old.npy; echo $?; "$@" out/new.npy; echo $?; ls -A out; cat out/old.npy"""
    done = run("unshare", "-rm", "sh", "-c", script, "sh", BUILD / "lanekit", *COPY, cwd=folder)
    assert done.stdout.split() == ["2", "2", "old.npy", "precious"]
    assert done.stderr == "".join(
        f"lanekit: out/{name}.npy: No space left on device\n" for name in ["old", "new"]
    )


def test_a_full_device_and_a_full_standard_output(folder):
    assert "/dev/full: No space left" in lanekit(*COPY, "/dev/full", cwd=folder, status=2).stderr
    done = run("sh", "-c", '"$0" --help >/dev/full', BUILD / "lanekit", status=2)
    assert "standard output: No space left" in done.stderr


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
@pytest.mark.parametrize("call", ["fchmod", "write", "fsync"])
def test_a_signal_at_each_step_of_writing(folder, name, call):
    inject = [tool("strace"), "-o", "/dev/null", f"--inject={call}:signal={name}"]
    run(
        *inject,
        BUILD / "lanekit",
        *COPY,
        "out/old.npy",
        cwd=folder,
        status=-signal.Signals[name],
        preexec_fn=lambda: [
            signal.signal(each, signal.SIG_DFL) for each in (signal.SIGINT, signal.SIGHUP)
        ],
    )
    assert (folder / "out/old.npy").read_text() == "precious"
    drafts = [each for each in os.listdir(folder / "out") if each != "old.npy"]
    assert [each[:9] for each in drafts] == [".lanekit-"] * (name == "SIGKILL")


def test_a_link_to_a_new_file_stays_a_link(folder):
    (folder / "out/link.npy").symlink_to("../new.npy")
    lanekit(*COPY, "out/link.npy", cwd=folder)
    assert (folder / "out/link.npy").is_symlink()
    np.testing.assert_array_equal(np.load(folder / "new.npy"), np.load(folder / "in.npy"))


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("out", "Is a directory"),
        ("new/", "Is a directory"),
        ("none/x.npy", "No such file"),
        ("in.npy/x.npy", "Not a directory"),
        ("x" * 300, "File name too long"),
        ("loop", "Too many levels"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_place_is_refused_before_any_work(folder, path, cause):
    (folder / "loop").symlink_to("loop")
    (folder / "in.npy").write_text("never read")
    assert f"{path}: {cause}" in lanekit(*COPY, path, cwd=folder, status=2).stderr
