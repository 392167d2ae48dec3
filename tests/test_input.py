"""Names, values and sizes at the command's edges."""

import re

import ml_dtypes
import numpy as np
import pytest
from project import BUILD, ROOT, lanekit, run
from sweeping import DEVICE, bench, made_up_row, write_sweep

from lanekit_perf.results import ResultFile, read_folder


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        *((name, "f16") for name in ("float16", "FP16", "half", "torch.float16", "f16_r")),
        *(("bfloat16", "bf16"), ("int8", "i8"), ("torch.float8_e4m3fn", "e4m3"), ("fp32", "f32")),
    ],
)
def test_a_type_goes_by_other_tools_names(name, meant):
    (row,) = bench("gemm", "--shape=8,8,8", "--list", "--dtype", name, "--out-dtype=float32")
    assert (row["type"], row["options"]) == (meant, "out-dtype=f32")


@pytest.mark.parametrize("name", ["f8_r", "fp8", "float", "torch.", "f16_c"])
def test_a_name_with_two_meanings_or_none_is_refused(name):
    assert name in lanekit("bench", "copy", "--shape=8", "--dtype", name, status=2).stderr


def converted(folder, array, *options, status=0):
    np.save(folder / "in.npy", array)
    done = lanekit("run", *options, "in.npy", "-o", "out.npy", cwd=folder, status=status)
    assert (folder / "out.npy").exists() == (status == 0)
    return done.stderr if status else np.load(folder / "out.npy").tolist()


def test_booleans_are_zeros_and_ones(tmp_path):
    assert converted(tmp_path, np.array([True, False, True]), "scan", "--dtype=f32") == [1, 1, 2]


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("bf16", ml_dtypes.bfloat16),
        ("e4m3", ml_dtypes.float8_e4m3fn),
        ("e5m2", ml_dtypes.float8_e5m2),
    ],
)
def test_ml_dtypes_files_are_read_once_their_type_is_named(tmp_path, name, kind):
    array = np.array([1.5, -0.25, 6], kind)
    assert "--from" in converted(tmp_path, array, "convert", "--to=f32", status=2)
    assert "--from" in converted(tmp_path, array, "convert", "--to=f32", "--from=f32", status=2)
    assert converted(tmp_path, array, "convert", "--to=f32", "--from", name) == [1.5, -0.25, 6]


@pytest.mark.parametrize(
    ("value", "name"), [(200, "i8"), (-1, "u8"), (127.5, "i8"), (np.nan, "i32"), (2.0**63, "i64")]
)
def test_a_value_that_an_integer_type_cannot_hold_is_refused(tmp_path, value, name):
    message = converted(tmp_path, np.array([0, value]), "copy", "--dtype", name, status=2)
    assert "element 1" in message and f"which {name} cannot hold" in message


def test_the_ends_of_a_range_are_held(tmp_path):
    assert converted(tmp_path, np.array([-128, 127]), "copy", "--dtype=i8") == [-128, 127]
    assert converted(tmp_path, np.array([-0.4, 255.4]), "copy", "--dtype=u8") == [0, 255]
    assert converted(tmp_path, np.array([2**63 - 1]), "copy", "--dtype=u64") == [2**63 - 1]


@pytest.mark.parametrize(
    ("job", "limit"),
    [
        ("reduce --op argmax --shape 1073741825", "2^30"),
        ("attention --shape 1,1,1,1,536870913,64", "2^29"),
        ("attention --shape 4096,4097,1,64", "the limit is"),
        ("gemm --shape 65536,32768,512 --split-k 2", "2^31"),
        ("grouped-gemm --shape 1048577,1,1,1", "2^20"),
        ("grouped-gemm --shape 4,1048576,1048576,1", "2^22"),
        ("add --shape 2,1,2,1,2,1,2,1 --shape-b 1,2,1,2,1,2,1,2", "changes its pattern"),
        ("multiply --shape 2147483648,1 --shape-b 1,2", "2^31"),
    ],
)
def test_a_job_past_a_limit_is_refused_before_it_is_planned(job, limit):
    assert limit in lanekit("bench", *job.split(), "--list", status=2).stderr


def test_output_that_is_lost_is_a_failure():
    command = '"$0" validate copy --device "$1" >/dev/full'
    assert "standard output" in run("sh", "-c", command, BUILD / "lanekit", DEVICE, status=2).stderr


def test_the_version():
    version = re.search(r"project\(lanekit VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    assert lanekit("--version").stdout == f"lanekit {version}\n"


@pytest.mark.parametrize("delimiter", [";", "\t"])
def test_results_that_a_spreadsheet_saved_again_are_read_and_extended(tmp_path, delimiter):
    folder = write_sweep(tmp_path / "sweep", [made_up_row("8x8x8", "default", 1.25)])
    (row,), (path,) = read_folder(folder), folder.glob("*.csv")
    path.unlink()
    file = ResultFile(path)
    file.append(row)
    file.close()
    header, line = path.read_text().replace(",", delimiter).splitlines()
    path.write_text(f"{header.upper()}\r\n{line.replace('1.25', '1,25')}\r\n")
    assert read_folder(folder) == [row]
    file = ResultFile(path)
    file.append(row)
    file.close()
    assert read_folder(folder) == [row] and path.read_text().count("8x8x8 default") == 2
