"""The cases of a kernel's variants, and the process that runs each."""

import dataclasses
import json
import os
import subprocess
import sys
from pathlib import Path

from lanekit_perf.lanekit import Outcome, run_for_rows
from lanekit_perf.own.recipe import C_TYPES, Variant, check_formulas, instance_of
from lanekit_perf.problems import Refusal
from lanekit_perf.results import Row
from lanekit_perf.spec import Problem

GEMM_OPTIONS = ("transpose-a", "transpose-b", "out-dtype", "split-k")


def environment_for(command: Path) -> dict[str, str]:
    """A build keeps its Python package beside its command."""
    folders = [str(command.parent / "python"), os.environ.get("PYTHONPATH")]
    return {"PYTHONPATH": os.pathsep.join(filter(None, folders))}


def require_package(command: Path) -> None:
    words = sys.executable, "-P", "-c", "import lanekit"
    environment = os.environ | environment_for(command)
    done = subprocess.run(words, env=environment, capture_output=True, text=True, errors="replace")
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise Refusal(
            "a sweep of your own kernel needs lanekit's Python package: install it with pip, or "
            f"build lanekit with LANEKIT_PYTHON ({cause})"
        )


def row_without_operation(problem: Problem, here: Row) -> Row:
    if problem.type and problem.type not in C_TYPES:
        raise problem.group.mistake("types", f"{problem.type} is not one of {', '.join(C_TYPES)}")
    shape = "x".join(map(str, problem.shape.sizes))
    return dataclasses.replace(
        here,
        operation=problem.operation,
        type=problem.type,
        shape=shape,
        options="",
        bytes=0,
        flops=0,
    )


def variant_rows(problem: Problem, job: Row) -> list[tuple[Row, Variant]]:
    """Checks the formulas of each variant of the job that the row describes."""
    group = problem.group
    if not (recipe := group.recipe):
        return []
    for word in [] if recipe.grid else job.options.split():
        if word.partition("=")[0] not in GEMM_OPTIONS:
            known = ", ".join(f"--{name}" for name in GEMM_OPTIONS)
            raise group.mistake("options", f"a GEMM of your own takes {known}, and not --{word}")
    rows = []
    for variant in group.variants:
        check_formulas(group, recipe, problem.shape_key, list(problem.shape.sizes), variant)
        name = " ".join(instance_of(recipe, variant).split())
        row = dataclasses.replace(
            job, case=f"{job.problem} {name}", instance=name, kernel=group.version
        )
        rows.append((row, variant))
    return rows


def run_variant(command: Path, problem: Problem, row: Row, variant: Variant) -> Outcome:
    group = problem.group
    order = {
        "recipe": vars(group.recipe),
        "variant": variant,
        "row": vars(row),
        "seconds": group.seconds,
        "part": group.part,
    }
    words = [sys.executable, "-P", "-m", "lanekit_perf.own.worker", json.dumps(order, default=str)]
    return run_for_rows(words, environment_for(command), row.modelled, group.timeout)
