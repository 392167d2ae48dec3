"""What the tests of bench and of the scripts around it share."""

import csv
import json
import sys

import pytest
from project import BUILD, ROOT, TARGETS, lanekit, run

DEVICE = f"emu:{TARGETS[0]}"
PYTHON = {"LANEKIT_PYTHON": sys.executable}
AS_BUILT = ("--lanekit", BUILD / "lanekit")


def bench(*arguments, **options):
    done = lanekit("bench", "--seconds", "0.001", "--format", "jsonl", *arguments, **options)
    return [json.loads(line) for line in done.stdout.splitlines()]


def script(name, *arguments, env=None, **options):
    return run(ROOT / "scripts" / name, *arguments, env=PYTHON | (env or {}), **options)


def hip_double():
    """The environment in which hip:0 passes for a GPU, which drops its kernels."""
    if not list((BUILD / "tests/hip").glob("libamdhip64.so*")) or "gfx942" not in TARGETS:
        pytest.skip("no HIP test double, or no gfx942")
    return {
        "LD_LIBRARY_PATH": str(BUILD / "tests/hip"),
        "LANEKIT_DEVICE": "hip:0",
        "HIP_DOUBLE_DROPS_KERNELS": "1",
    }


def rows_in(folder):
    rows = []
    for path in sorted(folder.glob("*.csv")):
        with path.open(newline="") as file:
            rows += csv.DictReader(file)
    return rows


def made_up_row(shape, instance, milliseconds, *, spread=0.004, options="", **columns):
    """Of a GEMM on a GPU, unless the columns say otherwise."""
    m, n, k = map(int, shape.split("x")[-3:])
    row = {"operation": "gemm", "type": "f16", "shape": shape, "options": options} | columns
    case = " ".join(filter(None, (row["operation"], row["type"], shape, options, instance)))
    return {
        "case": case,
        "label": "",
        "instance": instance,
        "kernel": "",
        "status": "ok",
        "emulated": "false",
        "median_ms": milliseconds,
        "low_ms": milliseconds * 0.999,
        "high_ms": milliseconds * 1.001,
        "spread": spread,
        "samples": 50,
        "bytes": 2 * (m * k + k * n + m * n),
        "flops": 2 * m * n * k,
        "bank_conflicts": "",
        "device": "hip:0",
        "arch": "gfx942",
        "hardware": "Made-up GPU",
        "compiler": "none",
        "commit": "0",
        "date": "2000-01-01T00:00:00Z",
        "message": "",
        "format": 1,
    } | row


def write_sweep(folder, rows):
    folder.mkdir()
    with (folder / "results.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return folder
