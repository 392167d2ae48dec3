"""Pieces of HTML. Each takes plain text, and escapes it."""

from collections.abc import Iterable, Sequence
from html import escape

STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1d1d1d; background: #fff;
       max-width: 1120px; margin: 2em auto; padding: 0 1em }
h2 { margin-top: 2em; border-bottom: 1px solid #ccc }
h3 { margin: 1.6em 0 .3em }
p { max-width: 52em; margin: .4em 0 }
.warning { background: #fff3d6; border-left: 4px solid #c0392b; padding: .6em .9em; max-width: none }
figure { display: inline-block; margin: .5em .6em .5em 0; max-width: 100% }
svg { max-width: 100%; height: auto }
.wide { overflow-x: auto }
table { border-collapse: collapse; font-size: 13px; margin: .6em 0 }
th, td { text-align: left; vertical-align: top; padding: .2em .7em; border-bottom: 1px solid #e6e6e6 }
.number { text-align: right; font-variant-numeric: tabular-nums }
summary { cursor: pointer; margin: .6em 0 }
"""


def element(tag: str, text: str, kind: str = "") -> str:
    attribute = f' class="{kind}"' if kind else ""
    return f"<{tag}{attribute}>{escape(text)}</{tag}>"


def table(header: Sequence[str], rows: Iterable[Sequence[object]], align: str) -> str:
    """`align` has a < or a > for each column."""

    def line(tag: str, cells: Sequence[object]) -> str:
        parts = (
            element(tag, "" if cell is None else str(cell), "number" if side == ">" else "")
            for cell, side in zip(cells, align, strict=True)
        )
        return f"<tr>{''.join(parts)}</tr>\n"

    body = "".join(line("td", row) for row in rows)
    return f'<div class="wide"><table>{line("th", header)}{body}</table></div>'


def folded(title: str, html: str) -> str:
    return f"<details>{element('summary', title)}{html}</details>"


def document(title: str, parts: Iterable[str]) -> str:
    head = (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"{element('title', title)}<style>{STYLE}</style></head><body>"
    )
    return "\n".join([head, element("h1", title), *parts, "</body></html>\n"])
