"""Each function draws rows of one platform."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from lanekit_perf.isa.bounds import bound_of
from lanekit_perf.report.changes import Change
from lanekit_perf.report.figures import (
    BAD,
    EMULATOR_NOTE,
    GOOD,
    QUIET,
    label_log_axis,
    new_figure,
    shortened,
    styles_for,
)
from lanekit_perf.results import Row
from lanekit_perf.targets import TARGETS

Item = TypeVar("Item")
# Operations that reach this many a byte are judged by their arithmetic.
INTENSE = 16


def grouped(items: Iterable[Item], key: Callable[[Item], str]) -> dict[str, list[Item]]:
    groups: dict[str, list[Item]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def variant_of(row: Row) -> str:
    return f"{row.type} {row.options}".strip() or "fastest variant"


def representatives(rows: list[Row]) -> list[Row]:
    """For each problem, what a caller gets by default; or else its fastest instance."""
    own = grouped((row for row in rows if not row.is_peer), lambda row: row.problem)
    return [min(each, key=lambda r: (r.instance != "default", r.time)) for each in own.values()]


def warning_for(row: Row) -> str:
    return {"emulator": EMULATOR_NOTE, "model": "Modelled, not measured"}.get(row.clock, "")


def throughput(rows: list[Row]) -> Figure:
    """Of one operation."""
    intense = any(row.flops > INTENSE * row.bytes for row in rows)
    shown = representatives(rows) + [row for row in rows if row.is_peer]
    shown = [row for row in shown if row.flops or not intense] or rows
    figure = new_figure(5.6, 3.7, warning_for(rows[0]))
    axes = figure.add_subplot(xscale="log", yscale="log")
    series = grouped(
        shown,
        lambda r: (
            r.instance
            if r.instance == "peer:copy"
            else variant_of(r) + f" {r.instance}" * r.is_peer
        ),
    )
    styles = styles_for(variant_of(row) for row in shown)
    for name, members in series.items():
        points = sorted(((r.flops if intense else r.bytes), r.time, r.uncertainty) for r in members)
        sizes = [size for size, _, _ in points]
        rates = [size / time * (1e-9 if intense else 1e-6) for size, time, _ in points]
        above = [rate * doubt for rate, (_, _, doubt) in zip(rates, points, strict=True)]
        below = [rate * reach / (rate + reach) for rate, reach in zip(rates, above, strict=True)]
        colour, marker = (QUIET, ".") if name == "peer:copy" else styles[variant_of(members[0])]
        peer = members[0].is_peer
        # Unlike shapes of one size lie on no one curve.
        joined = len(set(sizes)) == len(sizes) or name == "peer:copy"
        axes.errorbar(
            sizes,
            rates,
            (below, above),
            label=shortened(name, 30),
            color=colour,
            marker=marker,
            markersize=4,
            markerfacecolor="white" if peer else colour,
            linestyle=("--" if peer else "-") if joined else "none",
            linewidth=1.1,
            elinewidth=0.7,
        )
    unit = "TFLOP/s" if intense else "GB/s"
    axes.set(
        title=shortened(rows[0].operation),
        xlabel="floating-point operations" if intense else "bytes read and written",
        ylabel=unit
        + {"emulator": " of the emulator", "model": ", modelled"}.get(rows[0].clock, ""),
    )
    across = [row.flops if intense else row.bytes for row in shown]
    low, high = axes.get_ylim()
    axes.set(xlim=(min(across) / 1.5, max(across) * 1.5), ylim=(low / 1.2, high * 1.2))
    label_log_axis(axes.xaxis, prefixes=True)
    label_log_axis(axes.yaxis)
    columns = 2 if max(map(len, series)) > 16 else 4
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), borderaxespad=4.5, ncols=columns)
    figure.set_figheight(figure.get_figheight() + 0.09 * max(0, len(series) - 4))
    return figure


def roofline(rows: list[Row]) -> Figure:
    """The rows have both bytes and flops. An emulator's are drawn at their bounds."""
    emulated, peak = rows[0].clock == "emulator", TARGETS[rows[0].arch].peak
    warning = (
        "Upper bounds, not measurements: no time is used here" if emulated else warning_for(rows[0])
    )
    figure = new_figure(8.5, 4, warning)
    axes = figure.add_subplot(xscale="log", yscale="log")
    roofs = grouped(dict.fromkeys(row.type for row in rows), lambda t: str(peak.tflop_per_s(t)))
    intensities = [row.flops / row.bytes for row in rows]
    left = min(0.1, min(intensities) / 2)
    right = 3 * max(*intensities, *(float(top) * 1e3 / peak.gb_per_s for top in roofs))
    for text, types in roofs.items():
        top = float(text)
        corner = top * 1e3 / peak.gb_per_s
        axes.plot([left, corner, right], [left * top / corner, top, top], color="#333", lw=1)
        note = f"{', '.join(types)}: {top:,.0f} TFLOP/s"
        axes.annotate(note, (right, top), (0, 3), textcoords="offset points", ha="right", size=8)
    series = grouped(rows, lambda row: f"{row.operation} {row.type}")
    for name, (colour, marker) in styles_for(series).items():
        members = series[name]
        seconds = [bound_of(r, []).least_seconds if emulated else r.time / 1e3 for r in members]
        axes.scatter(
            [row.flops / row.bytes for row in members],
            [row.flops / time * 1e-12 for row, time in zip(members, seconds, strict=True)],
            s=28,
            label=shortened(name, 30),
            marker=marker,
            edgecolors=colour,
            facecolors="none" if emulated else colour,
            zorder=3,
        )
    axes.set(
        title=f"Roof: the data sheet of the {peak.product}, with {peak.gb_per_s:,.0f} GB/s",
        xlabel="operations per byte of the tensors",
        ylabel={"emulator": "at most,", "model": "modelled", "GPU": "measured"}[rows[0].clock]
        + " TFLOP/s",
    )
    axes.margins(x=0, y=0.1)
    label_log_axis(axes.xaxis)
    label_log_axis(axes.yaxis)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), ncols=1 + len(series) // 18)
    return figure


def named(row: Row, name: str) -> str:
    return shortened(f"{name} ({row.label})" if row.label else name)


def list_axes(figure: Figure, names: Sequence[str]) -> Axes:
    """A line for each name, from the top."""
    axes = figure.add_subplot()
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.tick_params(axis="x", labeltop=len(names) > 15)
    axes.grid(False, axis="y")
    for line in range(0, len(names), 2):
        axes.axhspan(line - 0.5, line + 0.5, color="#f5f5f5", linewidth=0, zorder=0)
    return axes


def instances(problems: list[list[Row]]) -> Figure:
    """Each problem's contenders, as a share of the fastest one's speed."""
    first = problems[0][0]
    styles = styles_for(sorted({row.instance for rows in problems for row in rows}))
    height = max(1.3 + 0.32 * len(problems), 1 + 0.2 * len(styles))
    figure = new_figure(11.4, height, warning_for(first))
    axes = list_axes(figure, [named(rows[0], rows[0].shape) for rows in problems])
    for place, (instance, (colour, marker)) in enumerate(styles.items()):
        points = [
            (100 * min(other.time for other in rows) / row.time, line, row.uncertainty)
            for line, rows in enumerate(problems)
            for row in rows
            if row.instance == instance
        ]
        axes.errorbar(
            [share for share, _, _ in points],
            [line + 0.6 * ((place + 0.5) / len(styles) - 0.5) for _, line, _ in points],
            xerr=[share * doubt for share, _, doubt in points],
            label=shortened(instance.removeprefix("own:"), 56),
            color=colour,
            marker=marker,
            markersize=5,
            markerfacecolor="white" if instance.startswith("peer:") else colour,
            linestyle="none",
            elinewidth=0.8,
        )
    axes.set(
        title=shortened(f"{first.operation} {first.type} {first.options}".strip()),
        xlabel="speed, in % of the fastest on each line",
        xlim=(0, 110),
    )
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def changes(shown: list[Change]) -> Figure:
    figure = new_figure(11.4, 1.3 + 0.2 * len(shown), warning_for(shown[0].after))
    axes = list_axes(figure, [named(change.after, change.after.case) for change in shown])
    lines = range(len(shown))
    bands = [(1 / (1 + change.noise), 1 + change.noise) for change in shown]
    widths, lefts = [high - low for low, high in bands], [low for low, _ in bands]
    axes.barh(lines, widths, 0.7, lefts, color="#dcdcdc", label="what noise explains")
    for verdict, colour, marker in (
        ("faster", GOOD, ">"),
        ("within noise", QUIET, "o"),
        ("slower", BAD, "<"),
    ):
        members = [line for line in lines if shown[line].verdict == verdict]
        speeds = [shown[line].speed for line in members]
        axes.scatter(speeds, members, s=24, color=colour, marker=marker, label=verdict, zorder=3)
    reach = 1.05 * max(max(c.speed, 1 / c.speed, 1 + c.noise) for c in shown)
    axes.set(xscale="log", xlim=(1 / reach, reach), xlabel="speed after, in times the speed before")
    axes.axvline(1, color="#333", linewidth=0.8)
    if reach > 2.5:
        label_log_axis(axes.xaxis)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(8))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{x:g}"))
        axes.xaxis.set_minor_locator(NullLocator())
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return figure
