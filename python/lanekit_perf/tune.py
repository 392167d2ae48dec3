"""Writes the fastest GEMM instance for each shape of a sweep into a tuning file, which the library
follows through LANEKIT_TUNING or lk_tuning_load; and the fastest variants of your own kernels into a
.json file, for lanekit.tuned_defines. A sweep of several devices gives a file for each."""

import argparse
import re
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from lanekit_perf.files import write_whole
from lanekit_perf.own.winners import variants_text, winners_of
from lanekit_perf.problems import Refusal, say
from lanekit_perf.results import Row, noise_between, read_results
from lanekit_perf.tables import text_table
from lanekit_perf.targets import without_features

FORMAT_VERSION = 2


class Key(NamedTuple):
    """What the library looks an entry up by."""

    type: str
    layout: str
    batch: int
    m: int
    n: int
    k: int


def key_of(row: Row) -> Key:
    if not re.fullmatch(r"\d+(x\d+){2,3}", row.shape) or not re.fullmatch(r"\w+(,\w+)?", row.type):
        raise Refusal(f"case '{row.case}': its type or shape is not a GEMM's")
    layout = "".join("nt"[f"transpose-{side}" in row.options.split()] for side in "ab")
    has_blocks = "block-scale-" in row.options and row.type != "e2m1x2"  # fp4 always has them.
    return Key(row.type + "/128" * has_blocks, layout, *[1, *map(int, row.shape.split("x"))][-4:])


class Choice(NamedTuple):
    instance: str
    split_k: int  # zero leaves it to the library


DEFAULT = Choice("default", 0)


def choice_of(row: Row) -> tuple[Choice, str]:
    """Also gives the row's other options."""
    split = re.search(r"\bsplit-k=(\d+)", row.options)
    others = " ".join(word for word in row.options.split() if not word.startswith("split-k="))
    return Choice(row.instance, int(split[1]) if split else 0), others


def best_of(rows: list[Row]) -> tuple[Choice, str] | None:
    """The choice, which is the default where that is as good, and a remark on it. Rows of one key
    may differ in options that the key lacks, such as an activation, so choices are compared on the
    options that they all ran."""
    failed = {row.instance for row in rows if row.status not in ("ok", "refused")}
    timed: dict[Choice, dict[str, Row]] = defaultdict(dict)
    for row in rows:
        if row.time and row.instance not in failed:
            choice, options = choice_of(row)
            timed[choice][options] = row
    default = timed.pop(DEFAULT, {})
    if not timed:
        return None
    shared = set.intersection(*map(set, timed.values()))
    if not shared:
        shared = set(timed[max(timed, key=lambda name: len(timed[name]))])
    best = min(
        (name for name in timed if shared <= set(timed[name])),
        key=lambda name: geometric_mean(timed[name][options].time for options in shared),
    )
    options = min(shared)
    ours, theirs = timed[best][options], default.get(options)
    time = f"{ours.time:.4g} ms{' modelled' * ours.modelled}"
    if not theirs:
        return best, time
    if best == (theirs.kernel, 0):
        return best, f"{time}, the default"
    both = [each for each in shared if each in default]
    gain = geometric_mean(default[each].time / timed[best][each].time for each in both)
    if gain - 1 <= max(noise_between(timed[best][each], default[each]) for each in both):
        return DEFAULT, f"{best.instance} is {'slower' if gain < 1 else 'within noise'}"
    return best, f"{time}, {gain:.2f} times the default's speed"


def tuning_text(platform: str, rows: list[Row]) -> tuple[str, int, int]:
    """Also gives the number of shapes that are tuned, and of those that keep the default."""
    by_key: dict[Key, list[Row]] = defaultdict(list)
    for row in rows:
        by_key[key_of(row)].append(row)
    choices = [(key, *best) for key in sorted(by_key) if (best := best_of(by_key[key]))]
    # A shape that keeps the default has an entry too, or else it would follow its neighbour's.
    entries = [("gemm", *key, *choice, f"# {remark}") for key, choice, remark in choices]
    kept = sum(choice == DEFAULT for _, choice, _ in choices)
    header = ("#", "type", "layout", "batch", "m", "n", "k", "instance", "split_k", "")
    commits = ", ".join(sorted({row.commit for row in rows}))[:200]
    clock = {
        "emulator": "emulator times, which say nothing of a GPU",
        "model": f"the times of a {rows[0].hardware}, not from measurements",
        "GPU": "GPU times",
    }[rows[0].clock]
    lines = [
        f"lanekit-tuning {FORMAT_VERSION}",
        f"device {rows[0].arch if rows[0].modelled else platform}",
        f"# From {clock}, at commit {commits}.",
        text_table(header, entries, "<<<>>>><><"),
        f"end {len(entries)}\n",
    ]
    return "\n".join(lines), len(entries) - kept, kept


def is_shipped_gemm(row: Row) -> bool:
    return row.operation == "gemm" and not row.is_peer and not row.is_own


def path_for(arguments: argparse.Namespace, platform: str, suffix: str) -> Path:
    name = re.sub(r"\W+", "-", platform).strip("-")
    return Path(arguments.output or arguments.folder / f"{name}.{suffix}")


def write_tuning(path: Path, rows: list[Row], text: str, count: int, kept: int) -> None:
    write_whole(path, text)
    print(f"{path}: {count} shape{'s' * (count != 1)} for {rows[0].platform}")
    if kept:
        say(f"{path}: for {kept} more, no instance beats the default by more than the noise")
    if not any(row.stable for row in rows):
        say(f"{path}: no case was stable, so trust it little; sweep again with more seconds")
    if rows[0].clock == "emulator":
        say(f"{path} comes from emulator times, so no GPU will take it")


def write_variants(path: Path, winners: list[Row]) -> None:
    write_whole(path, variants_text(winners[0].platform, winners))
    print(f"{path}: the fastest variants on {winners[0].platform}")
    unit = {"GPU": "ms", "emulator": "emulator ms", "model": "modelled ms"}[winners[0].clock]
    lines = [(row.problem, row.instance.removeprefix("own:"), f"{row.time:.4g}") for row in winners]
    print(text_table(("problem", "variant", unit), lines, "<<>"))


def main(words: list[str]) -> int:
    parser = argparse.ArgumentParser("lanekit tune", description=__doc__, allow_abbrev=False)
    parser.add_argument("folder", type=Path, metavar="DIR", help="what a sweep wrote")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="by default DIR/DEVICE.tuning"
    )
    parser.add_argument(
        "--device", metavar="D", help="only this one: hip:0, emu:gfx942, gfx942 or MI300X"
    )
    arguments = parser.parse_args(words)
    rows = [r for r in read_results(arguments.folder) if r.is_own or is_shipped_gemm(r)]
    platforms = sorted({row.platform for row in rows})
    if arguments.device and rows:
        word, known = without_features(arguments.device.strip().lower()), "; ".join(platforms)
        platforms = sorted(
            {r.platform for r in rows if word in (r.device, *r.platform.lower().split())}
        )
        if not platforms:
            raise Refusal(f"--device: {arguments.folder} has no '{word}', but has {known}")

    on = {name: [row for row in rows if row.platform == name] for name in platforms}
    winners = {name: found for name in platforms if (found := winners_of(on[name]))}
    shipped = {name: list(filter(is_shipped_gemm, on[name])) for name in platforms}
    texts = {name: tuning_text(name, each) for name, each in shipped.items() if each}
    texts = {name: found for name, found in texts.items() if any(found[1:])}
    if arguments.output and texts and winners:  # The suffix says which of the two is meant.
        (texts if arguments.output.suffix == ".json" else winners).clear()
    if not texts and not winners:
        raise Refusal(
            f"{arguments.folder}: no variant has a time, and no GEMM instance was timed by name; "
            'sweep with instances = "all"'
        )
    if arguments.output and len(names := [*texts, *winners]) > 1:
        raise Refusal(f"a file is for one device: pick with --device among {'; '.join(names)}")
    for platform, text in texts.items():
        write_tuning(path_for(arguments, platform, "tuning"), shipped[platform], *text)
    for platform, best in winners.items():
        write_variants(path_for(arguments, platform, "variants.json"), best)
    return 0
