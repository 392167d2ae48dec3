"""The look of the plots, and how they get into the page."""

import io
import itertools
import re
import warnings
from collections.abc import Iterable

import matplotlib
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333")
MARKERS = "osD^vPX*"
GOOD, BAD, QUIET = "#00795a", "#c0392b", "#8a8a8a"
EMULATOR_NOTE = "Emulator time on a CPU, not GPU time"

matplotlib.rcParams.update(
    {
        "font.size": 9,
        "axes.titlesize": 10,
        "axes.titlelocation": "left",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.grid": True,
        "axes.axisbelow": True,
        "grid.color": "#e6e6e6",
        "legend.frameon": False,
        "legend.fontsize": 8,
        "svg.fonttype": "none",  # text stays text, in the reader's fonts
        "svg.hashsalt": "lanekit",
        "text.parse_math": False,  # labels are users' text
    }
)
warnings.filterwarnings("ignore", "Glyph .* missing from font")


def new_figure(width: float, height: float, warning: str = "") -> Figure:
    """A warning is part of the picture, so that it goes wherever the picture is pasted."""
    figure = Figure(figsize=(width, height), layout="constrained")
    if warning:
        figure.suptitle(warning, color=BAD, fontsize=9, fontweight="bold", x=0.01, ha="left")
    return figure


def styles_for(names: Iterable[str]) -> dict[str, tuple[str, str]]:
    """A colour and a marker for each."""
    pairs = zip(itertools.cycle(COLOURS), itertools.cycle(MARKERS))
    return dict(zip(dict.fromkeys(names), pairs, strict=False))


def with_prefix(value: float) -> str:
    for power, prefix in ((15, "P"), (12, "T"), (9, "G"), (6, "M"), (3, "k")):
        if value >= 10**power:
            return f"{value / 10**power:g}{prefix}"
    return f"{value:g}"


def label_log_axis(axis: Axis, prefixes: bool = False) -> None:
    low, high = axis.get_view_interval()
    steps = (1,) if high > 300 * low else (1, 2, 5) if high > 4 * low else range(1, 10)
    axis.set_major_locator(LogLocator(subs=list(steps)))
    axis.set_major_formatter(FuncFormatter(lambda x, _: with_prefix(x) if prefixes else f"{x:g}"))
    axis.set_minor_formatter(NullFormatter())


def shortened(text: str, most: int = 64) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


def svg_of(figure: Figure) -> str:
    text = io.StringIO()
    figure.savefig(
        text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
    )
    return text.getvalue()


def html_of(figure: Figure) -> str:
    svg = svg_of(figure)
    return (
        "<figure>"
        + re.sub(r' xmlns\S*="[^"]*"', "", svg[svg.index("<svg") :], count=2)
        + "</figure>"
    )
