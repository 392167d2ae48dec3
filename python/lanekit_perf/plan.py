"""Turns a spec's problems into cases. The command itself says what it can run, and names each."""

import dataclasses
import os
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from lanekit_perf.lanekit import Outcome, bench
from lanekit_perf.own.cases import row_without_operation, variant_rows
from lanekit_perf.own.recipe import Variant
from lanekit_perf.problems import Refusal
from lanekit_perf.results import Row
from lanekit_perf.spec import Group, Problem


@dataclass
class Case:
    problem: Problem
    planned: Row
    variant: Variant | None = None  # the macros of a kernel of the user's


def identify(command: Path, device: str | None, model: Sequence[str] = ()) -> Row:
    """A row that tells of the device and the build. A GEMM's, so that a bad tuning shows now."""
    named = [f"--device={device}"] if device else []
    outcome = bench(command, ["gemm", "--shape=1,1,1", "--list", *named, *model])
    if not outcome.rows:
        raise Refusal(outcome.message or f"{command} failed with status {outcome.status}")
    return outcome.rows[0]


def blame(problem: Problem, message: str, listing: Callable[[Problem], Outcome]) -> Refusal:
    """Finds the key that is at fault, by the message or by trying without each."""
    shape = problem.shape
    if "operation " in message:
        return problem.group.mistake("operations", message)
    if problem.type and (
        message.startswith("--dtype") or listing(dataclasses.replace(problem, type="")).rows
    ):
        key, subject = (problem.shape_key, shape.origin) if shape.type else ("types", problem.type)
        message = re.sub(r"^--shape: holds \w+, and |; --dtype \w+ converts it", "", message)
    elif re.search(r"--(?!shape\b(?!-)|dtype)\w", message) or (
        problem.options and listing(dataclasses.replace(problem, options=())).rows
    ):
        key = problem.shape_key if shape.options else "options"
        subject = shape.origin if shape.options else " ".join(problem.options) or "none given"
    else:
        key, subject = problem.shape_key, shape.origin
    return problem.group.mistake(key, f"{subject}, for {problem.operation}: {message}")


def list_all(command: Path, problems: Sequence[Problem], *extra: str) -> list[list[Row]]:
    def listing(problem: Problem) -> Outcome:
        return bench(command, ["--list", *extra, *problem.arguments()], tuned=False)

    def rows(problem: Problem) -> list[Row]:
        outcome = listing(problem)
        if not outcome.rows:
            raise blame(problem, outcome.message or f"status {outcome.status}", listing)
        return outcome.rows

    with ThreadPoolExecutor(min(8, len(os.sched_getaffinity(0)))) as pool:
        return list(pool.map(rows, problems))


def add_aliases(
    command: Path, device: str, problems: Sequence[Problem], listed: Sequence[list[Row]]
) -> None:
    """The command lists an instance's former name only when it is asked for by that name."""
    known = {"all", *(row.instance for rows in listed for row in rows)}
    for problem, rows in zip(problems, listed, strict=True):
        for name in problem.group.instances:
            if name not in known:
                asked = ["--list", device, f"--instance={name}", *problem.arguments()]
                rows.extend(r for r in bench(command, asked, tuned=False).rows if not r.is_peer)


def check_instances(problems: Sequence[Problem], listed: Sequence[list[Row]]) -> None:
    """A named instance is left out where it does not apply, but must apply somewhere."""
    known: dict[Group, dict[str, None]] = {}
    for problem, rows in zip(problems, listed, strict=True):
        known.setdefault(problem.group, {"all": None}).update({r.instance: None for r in rows})
    for group, names in known.items():
        for name in group.instances:
            if name not in names:
                raise group.mistake(
                    "instances", f"'{name}' runs none of these; the choices are {', '.join(names)}"
                )


def plan(
    command: Path, problems: Sequence[Problem], here: Row, shard: int = 1, shards: int = 1
) -> list[Case]:
    """Checks every problem, and gives the cases of one shard. All the instances and peers of a
    problem go to the same shard, so that they meet on the same GPU."""
    # The device's model on the emulator answers at once, where a GPU is slow to open.
    shipped = [problem for problem in problems if problem.group.has_operations]
    emulator = f"--device=emu:{here.arch}"
    listed = list_all(command, shipped, emulator, "--instance=all")
    add_aliases(command, emulator, shipped, listed)
    check_instances(shipped, listed)
    instances = dict(zip(shipped, listed, strict=True))
    variants: dict[str, Variant] = {}
    turns: dict[str, int] = {}
    labels: dict[str, dict[str, None]] = {}
    mine: dict[Problem, list[Row]] = {}
    for problem in problems:
        rows = instances.get(problem, [])
        job = rows[0] if rows else row_without_operation(problem, here)
        wanted, name = problem.group.instances, job.problem
        rows = [row for row in rows if "all" in wanted or row.instance in wanted]
        for row, variant in variant_rows(problem, job):
            rows.append(row)
            variants.setdefault(row.case, variant)
        labels.setdefault(name, {})[problem.shape.label] = None
        if rows and turns.setdefault(name, len(turns)) % shards == shard - 1:
            mine[problem] = rows
    with_peers = [
        problem
        for problem in mine
        if problem.group.peers and problem in instances and not here.modelled
    ]
    peers = list_all(command, with_peers, f"--device={here.device}", "--peers")
    for problem, rows in zip(with_peers, peers, strict=True):
        mine[problem] += [row for row in rows if row.is_peer]

    cases: dict[str, Case] = {}
    for problem, rows in mine.items():
        for row in rows:
            planned = dataclasses.replace(
                row,
                label="; ".join(filter(None, labels[row.problem])),
                kernel="" if row.instance == "default" else row.kernel,
                emulated=here.emulated,
                modelled=here.modelled,
                format=here.format,
                device=here.device,
                hardware=here.hardware,
                compiler=here.compiler,
            )
            cases.setdefault(row.case, Case(problem, planned, variants.get(row.case)))
    return list(cases.values())
