"""Our kernels beside the best of Triton's, on the timing model, in one run."""

import argparse
import functools
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from timing import ROOT
from triton_checks import check, plan_like, small_twin
from triton_plans import Job, Plan, describe, plans_for
from triton_runs import Simulator, compile_all

from lanekit_perf.lanekit import bench
from lanekit_perf.results import Row
from lanekit_perf.spec import read_spec
from lanekit_perf.tables import text_table
from lanekit_perf.targets import TARGETS

PARTS = ["gfx942", "gfx950", "gfx1100"]
SPECS = {"gemm": "gemm-models", "attention": "attention-models"}
SPECS |= dict.fromkeys(("softmax", "rmsnorm"), "bandwidth")
BUILD = Path(sys.argv[1])
CODE = BUILD / "triton-peer"


class Result(NamedTuple):
    job: Job
    ours: Row
    theirs: float  # milliseconds
    plan: Plan

    @property
    def ratio(self) -> float:
        return self.ours.time / self.theirs


def jobs_of(arch: str, operation: str, matrix_type: str) -> list[Job]:
    problems = read_spec(ROOT / f"perf/sweeps/{SPECS[operation]}.toml")
    own = matrix_type + "fnuz" * (matrix_type == "e4m3" and arch == "gfx942")
    jobs = (
        Job(
            *(arch, operation, own if operation in ("gemm", "attention") else problem.type),
            *(problem.shape.sizes, "--causal" in problem.options),
        )
        for problem in problems
        if problem.operation == operation
    )
    return list(dict.fromkeys(jobs))


@functools.cache
def simulator_for(arch: str) -> Simulator:
    return Simulator(BUILD, CODE, arch)


def model_ours(job: Job) -> Row:
    words = [job.operation, f"--shape={','.join(map(str, job.sizes))}", f"--dtype={job.type}"]
    words += ["--transpose-b", f"--out-dtype={job.out_type}"] * (job.operation == "gemm")
    words += ["--causal"] * job.causal
    outcome = bench(BUILD / "lanekit", [*words, f"--device=sim:{job.arch}", "--model"], tuned=False)
    if outcome.status != 0:
        raise SystemExit(f"{' '.join(words)}: {outcome.message}")
    return outcome.rows[0]


def compete(job: Job) -> Result:
    simulator = simulator_for(job.arch)
    times = {plan: simulator.model(plan) for plan in plans_for(job) if simulator.can_run(plan)}
    best = min(times, key=times.__getitem__)
    return Result(job, model_ours(job), times[best], best)


def check_one(job: Job, plan: Plan) -> None:
    check(simulator_for(job.arch), job, plan)


def check_winners(pool: ProcessPoolExecutor, results: list[Result]) -> None:
    winners = {result.plan[0].variant: result for result in results}.values()
    plans = [plan_like(result.plan, result.job) for result in winners]
    found = [plan for plan in plans if plan]
    if len(found) < len(plans):
        raise SystemExit("a variant of Triton's has won that no small job can check")
    compile_all(CODE, found)
    list(pool.map(check_one, [small_twin(result.job) for result in winners], found))


def kind_of(job: Job) -> str:
    if job.operation == "gemm":
        return f"gemm {job.type}, M {'>=' if job.sizes[0] >= 1024 else '<'} 1024"
    if job.operation == "attention":
        return f"attention {job.type}, {'decode' if job.sizes[3] == 1 else 'prefill'}"
    return job.operation


def print_cases(results: list[Result]) -> None:
    header = "part", "case", "our modelled ms", "limit", "Triton's", "ratio", "Triton's best"
    rows = [
        (
            *(TARGETS[each.job.arch].peak.product, each.ours.problem, f"{each.ours.time:.4g}"),
            *(each.ours.limit, f"{each.theirs:.4g}", f"{each.ratio:.2f}", describe(each.plan)),
        )
        for each in results
    ]
    print(text_table(header, rows, "<<><>><"), end="\n\n")


def print_means(results: list[Result]) -> None:
    groups: dict[tuple[str, str], list[Result]] = {}
    for each in results:
        groups.setdefault((TARGETS[each.job.arch].peak.product, kind_of(each.job)), []).append(each)
    rows = [
        (
            *(*key, len(members), f"{geometric_mean(each.ratio for each in members):.2f}"),
            f"{max(each.ratio for each in members):.2f}",
            "modelled" + ", uncalibrated" * (not all(each.ours.calibrated for each in members)),
        )
        for key, members in groups.items()
    ]
    print("Our modelled time over that of Triton's best:")
    print(text_table(("part", "work", "cases", "geometric mean", "worst", ""), rows, "<<>>><"))


def main() -> None:
    parser = argparse.ArgumentParser("scripts/bench beside_triton", description=__doc__)
    parser.add_argument("--arch", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--operations", nargs="+", choices=SPECS)
    parser.add_argument(
        "--type",
        choices=["f16", "bf16", "e4m3"],
        default="bf16",
        help="of the products; e4m3 is for the GEMM alone, and is e4m3fnuz on gfx942",
    )
    arguments = parser.parse_args(sys.argv[2:])
    archs, operations = arguments.arch, arguments.operations or list(SPECS)
    if arguments.type == "e4m3":
        if set(arguments.operations or []) - {"gemm"}:
            parser.error("--type e4m3 is for --operations gemm alone")
        if "gfx1100" in archs:
            print("gfx1100 is left out, since it has no fp8 instructions.", end="\n\n")
        archs, operations = [arch for arch in archs if arch != "gfx1100"], ["gemm"]
    jobs = [
        job
        for arch in archs
        for operation in operations
        for job in jobs_of(arch, operation, arguments.type)
    ]
    compile_all(CODE, (plan for job in jobs for plan in plans_for(job)))
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(compete, jobs))
        check_winners(pool, results)
    print_cases(results)
    print_means(results)


if __name__ == "__main__":
    main()
