"""Writes one self-contained HTML page of plots from a sweep's folder. Given two folders, the earlier
first, it also shows what changed beyond noise."""

import argparse
from pathlib import Path

from lanekit_perf.files import write_whole
from lanekit_perf.report.page import Run, page
from lanekit_perf.report.plots import grouped
from lanekit_perf.results import read_results


def main(words: list[str]) -> int:
    parser = argparse.ArgumentParser("lanekit report", description=__doc__, allow_abbrev=False)
    parser.add_argument("first", type=Path, metavar="DIR", help="what a sweep wrote")
    parser.add_argument("second", type=Path, metavar="DIR", nargs="?", help="a later sweep")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="by default report.html in the last DIR"
    )
    arguments = parser.parse_intermixed_args(words)
    folders: list[Path] = [folder for folder in (arguments.first, arguments.second) if folder]
    names = [folder.resolve().name for folder in folders]
    if len(set(names)) < len(names):
        names = [str(folder) for folder in folders]
    runs = [
        Run(name, grouped(read_results(folder), lambda row: row.platform))
        for name, folder in zip(names, folders, strict=True)
    ]
    path = arguments.output or folders[-1] / "report.html"
    write_whole(path, page(runs))
    print(path)
    return 0
