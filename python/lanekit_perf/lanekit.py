"""Builds and runs the lanekit command."""

import argparse
import contextlib
import ctypes
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lanekit_perf.files import ROOT, cache_folder
from lanekit_perf.problems import Refusal
from lanekit_perf.results import COLUMNS, FORMATS, Row

PR_SET_PDEATHSIG = 1
LIBC = ctypes.CDLL(None)


def add_command_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--lanekit", metavar="COMMAND", help="use this lanekit as it is, and build nothing"
    )


def find_command(given: str | None, needs: Sequence[str], with_package: bool = False) -> Path:
    """`needs` are words for scripts/run to build for: devices, and --peers."""
    if given := given or os.environ.get("LKI_COMMAND"):  # the command that started this tool
        found = shutil.which(given)
        if not found:
            raise Refusal(f"--lanekit: there is no command '{given}'")
        return Path(found).absolute()
    environment = os.environ | ({"LKI_PACKAGE_FOR": sys.executable} if with_package else {})
    built = subprocess.run(
        [ROOT / "scripts/run", "--help", *needs], stdout=subprocess.DEVNULL, env=environment
    )
    if built.returncode:
        raise Refusal("the build failed")
    return Path(os.environ.get("LANEKIT_BUILD_DIR") or ROOT / "build").absolute() / "lanekit"


@dataclass
class Outcome:
    status: int | None  # as subprocess gives it; None if time ran out
    rows: list[Row]
    message: str


def parse_rows(output: str) -> list[Row]:
    """Vendors' libraries print too, and a crash may cut a line short."""
    lines = [line for line in output.splitlines() if line.startswith('{"case"') and line[-1] == "}"]
    records = [json.loads(line) for line in lines]
    if any(record["format"] not in FORMATS for record in records):
        raise Refusal("the lanekit command is of another version than these scripts")
    return [Row(**{name: each[name] for name in COLUMNS if name in each}) for each in records]


def die_with_parent() -> None:
    LIBC.prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def bench(
    command: Path, arguments: Sequence[str], timeout: float | None = None, tuned: bool = True
) -> Outcome:
    words = [str(command), "bench", "--format=jsonl", *arguments]
    return run_for_rows(
        words, {} if tuned else {"LANEKIT_TUNING": ""}, "--model" in arguments, timeout
    )


def run_for_rows(
    words: list[str], settings: dict[str, str], modelled: bool, timeout: float | None
) -> Outcome:
    """Without a timeout, it may be called from many threads."""
    environment = os.environ | {"LANEKIT_CHECK": "", "LANEKIT_MODEL": ""} | settings
    if modelled:
        environment["LKI_MODEL_CACHE"] = str(cache_folder("model"))
    # Files, since whatever a hung process has started would hold a pipe open.
    with (
        tempfile.TemporaryFile("w+", errors="replace") as output,
        tempfile.TemporaryFile("w+", errors="replace") as errors,
    ):
        process = subprocess.Popen(
            words,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
            env=environment,
            preexec_fn=die_with_parent if timeout else None,
        )
        status = None
        with contextlib.suppress(subprocess.TimeoutExpired):
            status = process.wait(timeout)
        if status is None:
            process.kill()
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(10)  # one that is stuck in a driver outlives even that
        output.seek(0)
        errors.seek(0)
        message = " ".join(errors.read(2000).replace("lanekit: ", "").split())
        return Outcome(status, parse_rows(output.read()), message)
