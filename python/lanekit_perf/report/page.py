"""What the page says, section by section."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import geometric_mean

from lanekit_perf.own.winners import winners_of
from lanekit_perf.report import plots
from lanekit_perf.report.changes import Comparison, comparable, compare
from lanekit_perf.report.figures import html_of
from lanekit_perf.report.markup import document, element, folded, table
from lanekit_perf.report.plots import grouped
from lanekit_perf.results import COUNTS, Row
from lanekit_perf.targets import TARGETS

# Of a plot that has a line for each case. The tables have every case.
MOST_LINES = 60
MARKS = {"GPU": "", "emulator": "emulator ", "model": "modelled "}


@dataclass
class Run:
    name: str
    platforms: dict[str, list[Row]]


def figure(number: float | None) -> str:
    if not number:
        return ""
    return f"{number:,.0f}" if number >= 1000 else f"{number:.4g}"


def distinct(rows: list[Row], column: str) -> str:
    return ", ".join(sorted({getattr(row, column) for row in rows}))


def overview(runs: list[Run]) -> Iterator[str]:
    lines = []
    for run in runs:
        for platform, rows in run.platforms.items():
            tally = Counter(row.status for row in rows).most_common()
            lines.append(
                (
                    run.name,
                    platform,
                    rows[0].clock,
                    ", ".join(f"{count} {status}" for status, count in tally),
                    distinct(rows, "commit"),
                    distinct(rows, "compiler"),
                    max(row.date for row in rows).replace("T", " ").replace("Z", " UTC"),
                )
            )
    if emulated := sorted({line[1] for line in lines if line[2] == "emulator"}):
        yield element(
            "p",
            f"The times of {', '.join(emulated)} are emulator times on a CPU, not GPU times, and "
            "say nothing of a GPU's speed. Only the counts and the bounds do.",
            "warning",
        )
    if modelled := sorted({line[1] for line in lines if line[2] == "model"}):
        yield element(
            "p",
            f"The times of {'; '.join(modelled)} are modelled, not measured, and only kernels of your own "
            "were checked, at a small shape. The manual's page on the timing model says how far to trust them.",
            "warning",
        )
    yield table(
        ("run", "device", "timed on", "cases", "commit", "compiler", "finished"), lines, "<" * 7
    )


def timed_changes(found: Comparison) -> Iterator[str]:
    own = [change for change in found.timed if not change.after.is_peer]
    peers = [change for change in found.timed if change.after.is_peer]
    clock = found.timed[0].after.clock
    for who, members in (("lanekit", own), ("Peers, which show the machine's own drift", peers)):
        if members:
            tally = Counter(change.verdict for change in members)
            yield element(
                "p",
                f"{who}: {tally['faster']} faster, {tally['slower']} slower and "
                f"{tally['within noise']} within noise. The geometric mean of the "
                f"{'emulated ' if clock == 'emulator' else MARKS[clock]}speeds is "
                f"{geometric_mean(change.speed for change in members):.3f} times what it was.",
            )
    if all(c.before.commit == c.after.commit for c in found.timed):
        yield element("p", "Both runs are of one commit: only the machine or the tuning differs.")
    ranked = sorted(own or peers, key=lambda c: -(max(c.speed, 1 / c.speed) - 1) / c.noise)
    if len(ranked) > MOST_LINES:
        yield element("p", f"The plot has the {MOST_LINES} that changed most for their noise.")
    yield html_of(plots.changes(sorted(ranked[:MOST_LINES], key=lambda change: change.speed)))
    unit = f"{MARKS[clock]}ms"
    lines = (
        (
            c.after.case,
            c.after.label,
            figure(c.before.time),
            figure(c.after.time),
            f"{c.speed:.3f}",
            f"{c.noise:.0%}",
            c.verdict,
        )
        for c in found.timed
    )
    header = ("case", "label", f"before, {unit}", f"after, {unit}", "speed", "noise", "verdict")
    yield folded("Every change", table(header, lines, "<<>>>><"))


def change_section(found: Comparison) -> Iterator[str]:
    if found.statuses:
        yield element("h3", "Results that changed")
        lines = (
            (c.after.case, c.before.status, c.after.status, c.after.message) for c in found.statuses
        )
        yield table(("case", "before", "after", "message"), lines, "<<<<")
    if found.counts:
        yield element("h3", "Counts that changed, which have no noise")
        counts = (
            (row.case, name.replace("_", " "), f"{old:,}", f"{new:,}")
            for row, name, old, new in found.counts
        )
        yield table(("case", "count", "before", "after"), counts, "<<>>")
    yield element("h3", "Speed")
    if found.timed:
        yield from timed_changes(found)
    else:
        yield element("p", "No case has a time in both runs.")
    for when, rows in (("first", found.only_before), ("second", found.only_after)):
        if rows:
            cases = table(("case",), ((row.case,) for row in rows), "<")
            yield folded(f"Cases in the {when} run only: {len(rows)}", cases)


def change_sections(before: Run, after: Run) -> Iterator[str]:
    pairs = comparable(before.platforms, after.platforms)
    if not pairs:
        yield element("h2", f"From {before.name} to {after.name}")
        yield element(
            "p",
            "These runs have no device in common, so their times are not compared. "
            "Emulator times are never compared with a GPU's, and modelled times with neither.",
            "warning",
        )
    for old, new in pairs:
        where = f"on {new}" if old == new else f"and from {old} to {new}"
        yield element("h2", f"From {before.name} to {after.name}, {where}")
        yield from change_section(compare(before.platforms[old], after.platforms[new]))


def roofline_section(rows: list[Row]) -> Iterator[str]:
    yield element("h3", "Roofline")
    shown = [row for row in plots.representatives(rows) if row.flops]
    if not shown or shown[0].arch not in TARGETS:
        yield element("p", "No case here does arithmetic on an architecture of known peaks.")
        return
    yield element("p", "Operations that only move data have no place on it.")
    yield html_of(plots.roofline(shown))


def instance_section(rows: list[Row]) -> Iterator[str]:
    yield element("h3", "Instances side by side")
    # A copy is a yardstick for the throughput, and does not do the job.
    problems = grouped((row for row in rows if row.instance != "peer:copy"), lambda r: r.problem)
    contested = [each for each in problems.values() if len(each) > 1]
    if not contested:
        yield element("p", 'No shape was timed in two ways; a spec asks with instances = "all".')
    kinds = grouped(contested, lambda each: f"{each[0].operation} {plots.variant_of(each[0])}")
    for members in kinds.values():
        members.sort(key=lambda each: (each[0].flops, each[0].bytes, each[0].shape))
        if len(members) > MOST_LINES:
            yield element(
                "p", f"The plot has {MOST_LINES} of {len(members)} shapes, evenly spaced."
            )
            members = [members[i * len(members) // MOST_LINES] for i in range(MOST_LINES)]
        yield html_of(plots.instances(members))


def variant_section(rows: list[Row]) -> Iterator[str]:
    if not (winners := winners_of(rows)):
        return
    yield element("h3", "Your fastest variants")
    problems = grouped(rows, lambda row: row.problem)
    lines = []
    for best in winners:
        shipped = [r.time for r in problems[best.problem] if not r.is_own and not r.is_peer]
        ratio = f"{min(shipped) / best.time:.2f}" if shipped else ""
        name = best.instance.removeprefix("own:")
        lines.append((best.problem, name, figure(best.time), best.limit, ratio))
    header = (
        "problem",
        "variant",
        f"{MARKS[rows[0].clock]}ms",
        "limit",
        "speed over the best shipped",
    )
    yield table(header, lines, "<<><>")


def case_tables(rows: list[Row]) -> Iterator[str]:
    yield element("h3", "Tables")
    clock = MARKS[rows[0].clock]
    rates = (f"{clock}ms", "spread", "samples", f"{clock}GB/s", f"{clock}TFLOP/s")
    lines = (
        (
            *(row.case, row.label, row.kernel if row.kernel != row.instance else "", row.status),
            figure(row.time),
            f"{row.spread or 0:.1%}" if row.time else "",
            row.samples,
            *(figure(rate if row.time else 0) for rate in (row.gb_per_s, row.tflop_per_s)),
        )
        for row in rows
    )
    yield folded(
        "Every case", table(("case", "label", "ran", "result", *rates), lines, "<<<<>>>>>")
    )
    if modelled := [row for row in rows if row.modelled and row.time]:
        limits = (
            (
                r.case,
                r.kernel,
                r.limit,
                f"{r.cycles:,}",
                f"{r.blocks:,}",
                "yes" * r.calibrated or "no",
            )
            for r in modelled
        )
        names = ("case", "kernel", "limit", "modelled cycles", "blocks", "calibrated")
        yield folded("What limits each case", table(names, limits, "<<<>><"))
    if counted := [row for row in rows if row.barriers is not None]:
        header = ("case", *(name.replace("_", " ") for name in COUNTS))
        counts = ((r.case, *(f"{getattr(r, name) or 0:,}" for name in COUNTS)) for r in counted)
        yield folded("The emulator's counts", table(header, counts, "<" + ">" * len(COUNTS)))


def platform_section(name: str, platform: str, rows: list[Row]) -> Iterator[str]:
    yield element("h2", f"{name}, on {platform}")
    if any(row.modelled and row.time and not row.calibrated for row in rows):
        yield element("p", "The model is uncalibrated for some or all of these cases.", "warning")
    if failures := [row for row in rows if row.status != "ok"]:
        yield element("h3", "Cases without a time")
        lines = ((row.case, row.status, row.message) for row in failures)
        yield table(("case", "result", "message"), lines, "<<<")
    if timed := [row for row in rows if row.time and row.bytes]:
        yield from variant_section(timed)
        yield element("h3", "Throughput against size")
        yield element(
            "p", "Of the library's choice, or else the fastest. Bars show each time's noise."
        )
        for members in grouped(timed, lambda row: row.operation).values():
            yield html_of(plots.throughput(members))
        yield from roofline_section(timed)
        yield from instance_section(timed)
    yield from case_tables(rows)


def page(runs: list[Run]) -> str:
    """Of two runs, the first is drawn only for the devices that the second lacks."""
    parts = list(overview(runs))
    if len(runs) == 2:
        parts += change_sections(*runs)
    latest = {platform: run for run in runs for platform in run.platforms}
    for platform, run in latest.items():
        parts += platform_section(run.name, platform, run.platforms[platform])
    return document(f"lanekit: {' and '.join(run.name for run in runs)}", parts)
