"""Shapes as people type them, and tables of them as spreadsheets save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lanekit_perf.files import read_text
from lanekit_perf.problems import Refusal

# The columns that can give an operation's --shape, longest first.
AXES = {
    "gemm": ["batch m n k", "m n k"],
    "attention": [
        "batch heads kv_heads q_length kv_length dim",
        "batch heads kv_heads length length dim",
        "batch heads heads q_length kv_length dim",
        "batch heads length dim",
    ],
    "conv2d": ["n h w c filters r s"],
}
OTHER_AXES = ["batch rows columns", "rows columns", "size"]
SYNONYMS = {"cols": "columns", "dtype": "type", "head_dim": "dim", "batch_size": "batch"}
LABELS = ("model", "layer", "name", "label")
DELIMITERS = ",;\t|"


@dataclass(frozen=True)
class Shape:
    sizes: tuple[int, ...]
    origin: str  # where it was typed, for messages
    label: str = ""
    type: str = ""  # these two only from a table's own columns
    options: str = ""


def plain(text: str) -> str:
    """Without the wide digits, fixed spaces and invisible marks that come with pasting."""
    text = unicodedata.normalize("NFKC", text)
    return " ".join("".join(c for c in text if unicodedata.category(c) != "Cf").split())


def parse_size(text: str, decimal_mark: str = ".") -> int:
    text = re.sub(r"""^(?:'|="|\+)|"$""", "", plain(text))
    if re.fullmatch(rf"[1-9]\d{{0,2}}{re.escape(decimal_mark)}000", text):
        raise ValueError(f"'{text}' may be {text[:-4]} or {text[:-4]}000; write only its digits")
    if re.fullmatch(r"[1-9]\d{0,2}([,.'\u2019 _])\d{3}(\1\d{3})*", text):
        text = re.sub(r"\D", "", text)
    elif grouped := re.fullmatch(r"([1-9]\d{0,2}([,.' ])\d{3}(?:\2\d{3})*)(?!\2)[.,]0+", text):
        text = re.sub(r"\D", "", grouped[1])
    elif power := re.fullmatch(r"(\d)(?:[.,](\d+))?[eE]\+?(\d\d?)", text):
        fraction, exponent = power[2] or "", int(power[3])
        if 0 < len(fraction) < exponent:
            raise ValueError(f"'{text}' may have been rounded; write all its digits")
        digits = power[1] + fraction.ljust(exponent, "0")
        text = f"{digits[: exponent + 1]}.{digits[exponent + 1 :]}0"
    whole = re.fullmatch(r"(\d{1,18})(?:[.,]0+)?", text)
    if not whole:
        raise ValueError(f"'{text}' is not a size: write a whole number, such as 4096")
    return int(whole[1])


def parse_sizes(text: str) -> tuple[int, ...]:
    """From 2x3, 2 x 3, (2, 3) or 2 3. Between x's, a comma groups thousands."""
    inner = plain(text).strip("()[] ").removesuffix(",")
    parts = re.split(r"[xX*\u00d7]", inner)
    if len(parts) == 1:
        parts = re.split(r" ?[,;] ?| ", inner)
        if any(re.fullmatch(r"0\d+", part) for part in parts):
            raise ValueError(f"'{text}' is ambiguous: put an x between sizes, and only digits")
    return tuple(parse_size(part) for part in parts)


def column_name(cell: str) -> str:
    name = re.sub(r"[ -]+", "_", plain(cell).lower().strip("#: "))
    return SYNONYMS.get(name, name)


def axes_among(header: list[str], operation: str) -> list[str] | None:
    choices = ["shape", *AXES.get(operation, OTHER_AXES)]
    return next((axes.split() for axes in choices if set(axes.split()) <= set(header)), None)


def numbered_rows(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            if any(plain(cell) for cell in cells) and not cells[0].startswith("```"):
                yield reader.line_num, [" ".join(cell.split()) for cell in cells]
    except csv.Error as error:
        raise Refusal(f"{path}, line {reader.line_num}: {error}") from None


@dataclass
class Table:
    header: list[str]
    axes: list[str]
    rows: list[tuple[int, list[str]]]
    delimiter: str

    def shape_of(self, cells: list[str], origin: str) -> Shape:
        if any(cells[len(self.header) :]):
            raise ValueError(
                f"it has {len(cells)} cells under {len(self.header)} headings; "
                f"quote a cell that holds '{self.delimiter}'"
            )
        row = dict(zip(self.header, cells, strict=False))
        for axis in self.axes:
            if not row.get(axis):
                raise ValueError(f"column '{axis}' is empty")
        decimal_mark = "," if self.delimiter == ";" else "."
        sizes = (
            parse_sizes(row["shape"])
            if self.axes == ["shape"]
            else tuple(parse_size(row[axis], decimal_mark) for axis in self.axes)
        )
        label = " ".join(row[name] for name in LABELS if row.get(name))
        return Shape(sizes, origin, label, plain(row.get("type", "")), row.get("options", ""))

    def unused_columns(self) -> list[str]:
        used = {*self.axes, *LABELS, "type", "options", ""}
        return [name for name in self.header if name not in used]


def find_table(path: Path, operation: str) -> Table:
    """The header is the first line that names the operation's sizes, whatever lies above it."""
    text = read_text(path)
    tables = []
    for delimiter in DELIMITERS:
        rows = list(numbered_rows(path, text, delimiter))
        for index, (_, cells) in enumerate(rows):
            header = [column_name(cell) for cell in cells]
            if axes := axes_among(header, operation):
                tables.append(Table(header, axes, rows[index + 1 :], delimiter))
                break
    if tables:
        # Under a lone heading, each line is one cell, commas and all.
        return max(tables, key=lambda table: (len(table.header), table.delimiter == "|"))
    lines = [(number, [line]) for number, (line, *_) in numbered_rows(path, text, "\0")]
    if lines and all(re.match(r"#|[\d\s,;|xX*\u00d7()[\]]+$", line) for _, (line,) in lines):
        return Table(["shape"], ["shape"], lines, "|")
    wanted = ", ".join(AXES.get(operation, OTHER_AXES)[-1].split())
    raise Refusal(f"{path}: no header for {operation}, which needs columns {wanted}; or shape")


def read_shapes(path: Path, operation: str) -> tuple[list[Shape], list[str]]:
    """Also gives the columns that it had no use for."""
    table = find_table(path, operation)
    for name in {*table.axes, "type", "options"}:
        if table.header.count(name) > 1:
            raise Refusal(f"{path}: two columns are named '{name}'")
    shapes = []
    for number, cells in table.rows:
        first = column_name(next(cell for cell in cells if cell))
        if cells[0].startswith("#") or first in ("total", "totals", "grand_total"):
            continue
        if [column_name(cell) for cell in cells] == table.header:  # files joined end to end
            continue
        origin = f"{path}, line {number}"
        try:
            shapes.append(table.shape_of(cells, origin))
        except ValueError as error:
            raise Refusal(f"{origin}: {error}") from None
    if not shapes:
        raise Refusal(f"{path}: has no shapes")
    return shapes, table.unused_columns()
