"""Times the product of a spec's operations, shapes, types, instances and variants, and appends the results
to CSV files in a folder. Run again, it goes on from where it stopped."""

import argparse
import os
import re
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path

from tqdm import tqdm

from lanekit_perf.lanekit import add_command_option, find_command
from lanekit_perf.measure import measure_case
from lanekit_perf.own.cases import require_package
from lanekit_perf.plan import Case, identify, plan
from lanekit_perf.problems import Refusal, say
from lanekit_perf.results import ResultFile, Row, read_folder
from lanekit_perf.spec import read_spec

tqdm.monitor_interval = 0  # no thread may run while a case's process is forked


def parse_shard(text: str) -> tuple[int, int]:
    found = re.fullmatch(r" *(\d{1,9}) */ *(\d{1,9}) *", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise argparse.ArgumentTypeError(f"'{text}' is not I/N with I from 1 to N, such as 2/8")
    return int(found[1]), int(found[2])


def parse_arguments(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "lanekit sweep",
        description=__doc__,
        epilog="Exit status: 0, 1 if a case is not ok, or 2 for bad usage or input.",
        allow_abbrev=False,
    )
    parser.add_argument("spec", type=Path, metavar="SPEC.toml")
    parser.add_argument("--device", metavar="D", help="hip:N, cuda:N, emu:ARCH or sim:ARCH")
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="the folder of results")
    parser.add_argument(
        "--shard", type=parse_shard, default=(1, 1), metavar="I/N", help="the I-th of N parts"
    )
    parser.add_argument("--model", action="store_true", help="as model = true in the spec")
    parser.add_argument("--list", action="store_true", help="check the spec and print its cases")
    parser.add_argument("--retry", action="store_true", help="run again the cases that are not ok")
    parser.add_argument(
        "--mix-commits", action="store_true", help="go on in a folder that another commit began"
    )
    add_command_option(parser)
    arguments = parser.parse_args(words)
    if not arguments.output and not arguments.list:
        parser.error("name a folder for the results with -o DIR")
    return arguments


def check_commit(row: Row, here: Row, arguments: argparse.Namespace) -> None:
    if row.commit != here.commit and not arguments.mix_commits:
        raise Refusal(
            f"{arguments.output} would mix results of commits {row.commit} and {here.commit}: "
            "sweep into a new folder to compare them, or pass --mix-commits"
        )


def earlier_statuses(here: Row, cases: list[Case], arguments: argparse.Namespace) -> dict[str, str]:
    statuses, versions = {}, {case.planned.case: case.planned.kernel for case in cases}
    for row in read_folder(arguments.output):
        if row.is_own and row.kernel != versions.get(row.case):
            continue  # Its source has changed.
        if row.platform == here.platform and row.status != "planned":
            check_commit(row, here, arguments)
            statuses[row.case] = row.status
    return statuses


def run_shard(
    command: Path, cases: list[Case], here: Row, file: ResultFile, arguments: argparse.Namespace
) -> Counter[str]:
    statuses = earlier_statuses(here, cases, arguments)
    waiting = [
        case
        for case in cases
        if case.planned.case not in statuses
        or (arguments.retry and statuses[case.planned.case] != "ok")
    ]
    if len(waiting) < len(cases):
        say(f"{len(cases) - len(waiting)} of {len(cases)} cases are done already")
    # A log gets the bar now and then.
    with tqdm(
        total=len(cases),
        initial=len(cases) - len(waiting),
        unit="case",
        mininterval=0.1 if sys.stderr.isatty() else 30,
        miniters=1,
        dynamic_ncols=True,
    ) as bar:
        for case in waiting:
            bar.set_postfix_str(case.planned.case, refresh=sys.stderr.isatty())
            row = measure_case(command, case)
            check_commit(row, here, arguments)  # the command may have been built again
            file.append(row)
            statuses[row.case] = row.status
            if row.status != "ok":
                bar.write(f"lanekit: {row.case}: {row.status}: {row.message}", sys.stderr)
            bar.update()
        bar.set_postfix_str("", refresh=False)
    return Counter(statuses[case.planned.case] for case in cases)


def main(words: list[str]) -> int:
    arguments = parse_arguments(words)
    problems = read_spec(arguments.spec, arguments.model)
    model = problems[0].group.model
    device = arguments.device
    if model and not device and not os.environ.get("LANEKIT_DEVICE", "").startswith("sim:"):
        device = "sim:gfx942"
    peers = ["--peers"] if not model and any(problem.group.peers for problem in problems) else []
    has_kernels = any(problem.group.recipe for problem in problems) and not arguments.list
    command = find_command(arguments.lanekit, [*filter(None, [device]), *peers], has_kernels)
    if has_kernels:
        require_package(command)
    here = identify(command, device, model)
    shard, shards = arguments.shard
    cases = plan(command, problems, here, shard, shards)
    if arguments.list:
        print("".join(f"{case.planned.case}\n" for case in cases), end="")
        return 0

    arguments.output.mkdir(parents=True, exist_ok=True)
    stem = re.sub(r"\W+", "-", f"{arguments.spec.stem[:60]} {here.platform[:60]}").strip("-")
    path = arguments.output / f"{stem}.{shard}-of-{shards}.csv"
    with closing(ResultFile(path, here.modelled)) as file:
        tally = run_shard(command, cases, here, file, arguments)
    counts = ", ".join(f"{count} {status}" for status, count in tally.most_common()) or "no cases"
    marks = {"emulator": " (emulator times, not GPU times)", "model": " (modelled, not measured)"}
    clock = marks.get(here.clock, "")
    print(f"{counts} on {here.device}{clock}, in {arguments.output}")
    return int(any(status != "ok" for status in tally))
