"""Writes the fastest GEMM instance for each shape of a sweep into a tuning file, which the library
follows through LANEKIT_TUNING or lk_tuning_load. A sweep of several devices gives a file for each."""

import argparse
import re
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from lanekit_perf.files import write_whole
from lanekit_perf.problems import Refusal, say
from lanekit_perf.results import Row, noise_between, read_results
from lanekit_perf.tables import text_table
from lanekit_perf.targets import without_features

FORMAT_VERSION = 1


class Key(NamedTuple):
    """What the library looks an entry up by."""

    type: str
    layout: str
    batch: int
    m: int
    n: int
    k: int


def key_of(row: Row) -> Key:
    if not re.fullmatch(r"\d+(x\d+){2,3}", row.shape) or not re.fullmatch(r"\w+", row.type):
        raise Refusal(f"case '{row.case}': its type or shape is not a GEMM's")
    layout = "".join("nt"[f"transpose-{side}" in row.options.split()] for side in "ab")
    return Key(row.type, layout, *[1, *map(int, row.shape.split("x"))][-4:])


def best_of(rows: list[Row]) -> tuple[str, str] | None:
    """The instance, which is empty where the default is as good, and a remark on it. Rows of one key may differ in options that the key lacks,
    such as an activation, so instances are compared on the options that they all ran."""
    failed = {row.instance for row in rows if row.status not in ("ok", "refused")}
    timed: dict[str, dict[str, Row]] = defaultdict(dict)
    for row in rows:
        if row.time and row.instance not in failed:
            timed[row.instance][row.options] = row
    default = timed.pop("default", {})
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
    if theirs.kernel == best:
        return best, f"{time}, the default"
    both = [each for each in shared if each in default]
    gain = geometric_mean(default[each].time / timed[best][each].time for each in both)
    if gain - 1 <= max(noise_between(timed[best][each], default[each]) for each in both):
        return "", f"{best} is {'slower' if gain < 1 else 'within noise'}"
    return best, f"{time}, {gain:.2f} times the default's speed"


def tuning_text(platform: str, rows: list[Row]) -> tuple[str, int, int]:
    """Also gives the number of entries, and of shapes that keep the default."""
    by_key: dict[Key, list[Row]] = defaultdict(list)
    for row in rows:
        by_key[key_of(row)].append(row)
    choices = [(key, *best) for key in sorted(by_key) if (best := best_of(by_key[key]))]
    entries = [("gemm", *key, name, f"# {remark}") for key, name, remark in choices if name]
    kept = [
        f"# {' '.join(map(str, key))} keeps the default: {remark}."
        for key, name, remark in choices
        if not name
    ]
    header = ("#", "type", "layout", "batch", "m", "n", "k", "instance", "")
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
        text_table(header, entries, "<<<>>>><<"),
        *kept,
        f"end {len(entries)}\n",
    ]
    return "\n".join(lines), len(entries), len(kept)


def main(words: list[str]) -> int:
    parser = argparse.ArgumentParser("scripts/tune", description=__doc__, allow_abbrev=False)
    parser.add_argument("folder", type=Path, metavar="DIR", help="what scripts/sweep wrote")
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="by default DIR/DEVICE.tuning"
    )
    parser.add_argument(
        "--device", metavar="D", help="only this one: hip:0, emu:gfx942, gfx942 or MI300X"
    )
    arguments = parser.parse_args(words)
    rows = [r for r in read_results(arguments.folder) if r.operation == "gemm" and not r.is_peer]
    platforms = sorted({row.platform for row in rows})
    if arguments.device and rows:
        word, known = without_features(arguments.device.strip().lower()), "; ".join(platforms)
        platforms = sorted(
            {r.platform for r in rows if word in (r.device, *r.platform.lower().split())}
        )
        if not platforms:
            raise Refusal(f"--device: {arguments.folder} has no '{word}', but has {known}")

    texts = {
        name: tuning_text(name, [row for row in rows if row.platform == name]) for name in platforms
    }
    texts = {name: found for name, found in texts.items() if any(found[1:])}
    if not texts:
        raise Refusal(
            f'{arguments.folder}: no GEMM instance was timed by name; sweep with instances = "all"'
        )
    if arguments.output and len(texts) > 1:
        raise Refusal(f"a file is for one device: pick with --device among {'; '.join(texts)}")
    for platform, (text, count, kept) in texts.items():
        name = re.sub(r"\W+", "-", platform).strip("-")
        path = arguments.output or arguments.folder / f"{name}.tuning"
        write_whole(path, text)
        print(f"{path}: {count} shape{'s' * (count != 1)} for {platform}")
        if kept:
            say(f"{path}: for {kept} more, no instance beats the default by more than the noise")
        if not any(row.stable for row in rows if row.platform == platform):
            say(f"{path}: no case was stable, so trust it little; sweep again with more seconds")
        if platform.startswith(("emu:", "sim:")):
            say(f"{path} comes from emulator times, so no GPU will take it")
    return 0
