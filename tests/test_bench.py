"""lanekit bench, and the path that it takes to a vendor's library."""

import csv
import ctypes
import io
import math
import random
import re
import statistics

import pytest
from project import ROOT, lanekit, run, tool
from sweeping import DEVICE, bench, hip_double

from lanekit_perf.results import columns_for

# A BLAS as its manual defines one, behind the mapping that cuBLAS and rocBLAS get. The emulator's
# memory is the host's.
HOST_PEER = r"""
#include "module.h"
#include <stdio.h>
#include <stdlib.h>
static const char *open_peer(int ordinal) { return getenv("PEER_REFUSAL"); }
static void close_peer(void) {}
static const char *launch(const peer_problem *p, void *out, const void *a, const void *b)
{
    if (getenv("PEER_LOG"))
        fprintf(stderr, "launch %llu %llu\n", (unsigned long long)a, (unsigned long long)out);
    blas_product g = blas_product_of(p, a, b);
    for (int batch = 0; batch < p->batch - !!getenv("PEER_IDLE"); batch++)
        for (int i = 0; i < g.m; i++)
            for (int j = 0; j < g.n; j++) {
                const _Float16 *x = (const _Float16 *)g.first + batch * g.first_stride;
                const _Float16 *y = (const _Float16 *)g.second + batch * g.second_stride;
                float sum = 0;
                for (int l = 0; l < g.k; l++)
                    sum += (float)x[g.transpose_first ? l + i * g.first_leading : i + l * g.first_leading] *
                           (float)y[g.transpose_second ? j + l * g.second_leading : l + j * g.second_leading];
                ((_Float16 *)out)[batch * g.out_stride + i + j * g.out_leading] = sum;
            }
    return NULL;
}
static bool supports(const peer_problem *p) { return p->operation == PEER_GEMM && blas_supports(p); }
peer_module lanekit_peer = {PEER_INTERFACE, "=Host, \"BLAS\"", supports, open_peer, launch, close_peer};
"""


@pytest.fixture(scope="module")
def peers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("peers")
    flags = f"-I{ROOT}/perf/peers", "-O1", "-shared", "-fPIC", "-xc", "-"
    run(tool("gcc"), *flags, "-o", folder / "emu-blas.so", input=HOST_PEER)
    (folder / "cuda-other.so").write_text("for another family, so never opened")
    return {"LANEKIT_PEERS": str(folder)}


def test_a_row_has_times_rates_and_provenance():
    (row,) = bench("transpose", "--shape", "(96, 80)", "--dtype", "F16")
    assert row["case"] == "transpose f16 96x80 default" and row["format"] == 1
    assert (row["status"], row["emulated"], row["device"]) == ("ok", True, DEVICE)
    assert row["bytes"] == 2 * 96 * 80 * 2 and row["samples"] >= 5
    assert 0 < row["low_ms"] <= row["median_ms"] <= row["high_ms"]
    assert row["gb_per_s"] == pytest.approx(row["bytes"] / row["median_ms"] / 1e6, rel=1e-4)
    assert re.search(r"\d+\.\d+", row["compiler"]) and row["barriers"] is None
    assert list(row) == [
        name for name in columns_for(modelled=False) if name not in ("label", "message")
    ]


def test_the_commit_follows_every_edit(tmp_path):
    def stamp():
        places = f"-DSOURCE={tmp_path}", f"-DHEADER={tmp_path}/commit.h", "-DVERSION=9.9"
        run("cmake", *places, "-P", ROOT / "cmake/commit.cmake")
        return (tmp_path / "commit.h").read_text().split('"')[1]

    def git(*words):
        identity = "-c", "user.name=test", "-c", "user.email=test@example.com"
        return run(tool("git"), "-C", tmp_path, *identity, *words).stdout.strip()

    assert stamp() == "v9.9"
    (tmp_path / "device").mkdir()
    (tmp_path / "device/a.c").write_text("1;")
    git("init")
    git("add", "device")
    git("commit", "-m", "first")
    stamps = [stamp()]
    assert stamps == [git("rev-parse", "HEAD")[:12]]
    for name, text in (("a.c", "2;"), ("a.c", "3;"), ("new.c", "1;"), ("new.c", "2;")):
        (tmp_path / "device" / name).write_text(text)
        stamps.append(stamp())
    assert len(set(stamps)) == 5 and all(each.startswith(stamps[0]) for each in stamps)


def test_a_case_is_named_alike_however_it_was_typed():
    one = bench("permute", "--shape", "4,5,6", "--axes", "2,0,1", "--list")
    other = bench("permute", "--axes", "(2 0, 1)", "--shape=4 x 5 x 6", "--dtype=F32", "--list")
    assert one[0]["case"] == other[0]["case"] == "permute f32 4x5x6 axes=2,0,1 default"


def test_listing_allocates_nothing():
    (row,) = bench("copy", "--shape", "100000000000000", "--list")
    assert (row["status"], row["median_ms"], row["bytes"]) == ("planned", None, 8 * 10**14)


def test_every_instance_is_timed_and_is_the_kernel_that_runs():
    problem = "gemm", "--shape", "64,64,64", "--transpose-b"
    default, *named = bench(*problem, "--instance", "all")
    assert default["instance"] == "default" and named
    for row in (default, *named):
        assert row["status"] == "ok" and 0 < row["tolerance_used"] <= 1
        profile = lanekit("bench", *problem, "--instance", row["instance"], "--profile").stdout
        assert re.findall(r"^(\w+) on emu:\w+, in instr", profile, re.M) == [row["kernel"]]


def test_a_profile_counts_one_launch():
    (row,) = bench("copy", "--shape", "8192", "--profile")
    assert (row["useful_bytes"], row["samples"], row["barriers"]) == (2 * 4 * 8192, 1, 0)


def test_a_wrong_result_is_not_timed():
    ours, copy = bench(
        "softmax", "--shape", "8,64", "--peers", "--cache", "1", env=hip_double(), status=1
    )
    assert (ours["status"], ours["median_ms"], ours["gb_per_s"]) == ("wrong", None, None)
    assert (ours["emulated"], ours["arch"]) == (False, "gfx942")
    assert (copy["instance"], copy["status"], copy["bytes"]) == ("peer:copy", "ok", 4096)


@pytest.mark.parametrize("shape", ["5,7,9", "3,5,7,9"])
@pytest.mark.parametrize("layout", ["", "a", "b", "ab"])
def test_a_column_major_peer_gets_the_same_product(peers, shape, layout):
    flags = [f"--transpose-{side}" for side in layout]
    (row,) = bench("gemm", "--shape", shape, *flags, "--instance", "peer:blas", env=peers)
    assert row["status"] == "ok" and row["kernel"] == '=Host, "BLAS"'


def test_a_peer_is_left_out_of_a_job_that_it_does_not_do(peers):
    def names(*options):
        rows = bench("gemm", "--shape", "256,256,256", *options, "--peers", "--list", env=peers)
        return [row["instance"] for row in rows]

    assert names() == ["default", "peer:blas"]
    assert names("--activation", "relu") == names("--alpha", "2") == ["default"]


@pytest.mark.parametrize(("fault", "status"), [("PEER_IDLE", "wrong"), ("PEER_REFUSAL", "failed")])
def test_a_bad_peer_costs_only_itself(peers, fault, status):
    # The idle peer finds the right answer of the contender before it, unless that is wiped.
    rows = bench("gemm", "--shape", "5,7,9", "--peers", env=peers | {fault: "no"}, status=1)
    assert [row["status"] for row in rows] == ["ok", status, "ok"]


def test_tensors_come_round_only_after_twice_the_cache(peers):
    def launches(mebibytes):
        words = "gemm", "--shape=16,16,16", "--instance=peer:blas", "--seconds=0.01"
        log = lanekit("bench", *words, "--cache", mebibytes, env=peers | {"PEER_LOG": "1"}).stderr
        return re.findall(r"launch (\d+) (\d+)", log)[1:]  # the first is the validation

    copies = math.ceil(2 * 4096 / (3 * 16 * 16 * 2))
    rotated = launches(4096 / 2**20)
    assert len({a for a, _ in rotated}) == len({out for _, out in rotated}) == copies < len(rotated)
    assert rotated[copies:] == rotated[:-copies]
    assert len(set(launches(0))) == 1


def test_csv_keeps_text_as_text_and_a_file_leaves_the_table_on_the_terminal(peers, tmp_path):
    words = "bench", "gemm", "--shape", "5,7,9", "--peers", "--seconds", "0"
    table = lanekit(*words, "-o", tmp_path / "out.csv", env=peers).stdout
    assert "emulator time on this CPU, not GPU time" in table and "peer:blas" in table
    for text in (
        (tmp_path / "out.csv").read_text(),
        lanekit(*words, "--format=CSV", env=peers).stdout,
    ):
        rows = list(csv.DictReader(io.StringIO(text)))
        assert [row["instance"] for row in rows] == ["default", "peer:blas", "peer:copy"]
        assert rows[1]["kernel"] == '\'=Host, "BLAS"' and rows[1]["format"] == "1"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--format xml", "table, csv or jsonl"),
        ("--seconds -1", "--seconds"),
        ("--cache lots", "--cache"),
        ("--instance fast", "the choices are all, default, peer:copy"),
        ("-o /nonexistent/out.csv", "/nonexistent"),
    ],
)
def test_bad_usage(arguments, message):
    assert message in lanekit("bench", "copy", "--shape", "4", *arguments.split(), status=2).stderr


class Summary(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_double) for name in ("median", "low", "high", "spread")),
        ("stable", ctypes.c_bool),
    )


class Samples(ctypes.Structure):
    _fields_ = (
        ("seconds", ctypes.c_double * 1001),
        ("count", ctypes.c_int),
        ("launches", ctypes.c_int),
        ("spent", ctypes.c_double),
    )


def test_the_statistics(tmp_path):
    source, path = ROOT / "src/cli/bench/samples.c", tmp_path / "samples.so"
    run(tool("gcc"), f"-I{ROOT}/src", "-shared", "-fPIC", source, "-o", path, "-lm")
    library = ctypes.CDLL(path)
    library.summarise.restype, library.has_enough.restype = Summary, ctypes.c_bool

    def sampled(times, budget=math.inf):
        taken = Samples(launches=1)
        for time in times:
            library.add_sample(ctypes.byref(taken), ctypes.c_double(time))
            if library.has_enough(ctypes.byref(taken), ctypes.c_double(budget)):
                break
        return taken.count, library.summarise(ctypes.byref(taken))

    # The ranks of the sign test's 95% interval, from its published tables.
    for count, rank in ((5, 1), (6, 1), (9, 2), (20, 6), (100, 40), (1000, 469)):
        times = random.Random(count).sample(range(1, count + 1), count)
        _, found = sampled(times)
        low, middle, high = statistics.quantiles(times, method="inclusive")
        assert (found.median, found.low, found.high) == (middle, rank, count + 1 - rank)
        assert found.spread == pytest.approx((high - low) / middle)

    count, found = sampled([1.0] * 2000, budget=100)
    assert (count, found.stable) == (20, True)
    count, found = sampled([0.5, 1.5] * 1000, budget=100)
    assert (count, found.stable) == (100, False)
    assert sampled([1.0] * 2000, budget=0)[0] == 5 and sampled([1.0] * 2000)[0] == 1001
