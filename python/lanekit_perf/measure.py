"""Runs one case in a process of its own, so that a crash or a hang costs only that case."""

import dataclasses
import signal
import time
from datetime import UTC, datetime
from pathlib import Path

from lanekit_perf.lanekit import bench
from lanekit_perf.own.cases import run_variant
from lanekit_perf.plan import Case
from lanekit_perf.results import COUNTS, Row

STOPPING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL)


def run_case(command: Path, case: Case, *extra: str) -> Row:
    planned, group = case.planned, case.problem.group
    chosen = [f"--device={planned.device}", f"--instance={planned.instance}"]
    if case.variant is None:
        outcome = bench(command, [*chosen, *extra, *case.problem.arguments()], group.timeout)
    else:
        outcome = run_variant(command, case.problem, planned, case.variant)
    message = outcome.message
    if outcome.status is None:
        status, message = "timeout", f"no result in {group.timeout:g} s. {message}"
    elif outcome.status < 0:
        if -outcome.status in STOPPING_SIGNALS:
            # A scheduler that stops the whole job is about to stop this process too, and then the
            # case must stay undone.
            time.sleep(1)
        status, message = "crashed", f"{signal.strsignal(-outcome.status)}. {message}"
    elif outcome.rows and (outcome.status == 0 or outcome.rows[0].status != "ok"):
        return dataclasses.replace(outcome.rows[0], label=planned.label, message=message)
    else:
        status = {1: "failed", 2: "refused"}.get(outcome.status, "crashed")
        message = message or f"exit status {outcome.status}, and no result"
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    return dataclasses.replace(planned, status=status, message=message.strip(), date=now)


def count_case(command: Path, case: Case) -> Row:
    """On the emulator, under its checker."""
    planned = dataclasses.replace(case.planned, device=f"emu:{case.planned.arch}")
    return run_case(command, Case(case.problem, planned), "--profile")


def measure_case(command: Path, case: Case) -> Row:
    group = case.problem.group
    row = run_case(command, case, *(group.model or [f"--seconds={group.seconds}"]))
    if row.status != "ok" or not (group.profile and row.emulated) or row.is_peer or row.is_own:
        return row
    counted = count_case(command, case)
    if counted.status != "ok":
        return dataclasses.replace(counted, device=row.device)
    return dataclasses.replace(row, **{name: getattr(counted, name) for name in COUNTS})
