"""Shapes as people type them, and tables of them as spreadsheets save them."""

import csv
import io
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from lanekit_perf import columns
from lanekit_perf.columns import IGNORED, LABELS, column_name, plain
from lanekit_perf.files import read_text
from lanekit_perf.problems import Refusal

DELIMITERS = ",;\t|"
TOTALS = ("total", "totals", "grand_total")


@dataclass(frozen=True)
class Shape:
    sizes: tuple[int, ...]
    origin: str  # where it was typed, for messages
    label: str = ""
    type: str = ""  # these two only from a table's own columns
    options: str = ""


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


@dataclass(frozen=True)
class Line:
    number: int  # of its last line, since a quoted cell may have several
    cells: list[str]
    is_open: bool  # a quote is never closed, or holds what looks like further rows


def numbered_rows(path: Path, text: str, delimiter: str) -> Iterator[Line]:
    # A quote that is never closed takes this last line in.
    reader = csv.reader(io.StringIO(f"{text}\n\uffff"), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            if cells == ["\uffff"] or not any(map(plain, cells)) or cells[0].startswith("```"):
                continue
            inner = [line for cell in cells for line in cell.split("\n")[1:]]
            row_like = re.compile(rf"\d *[{delimiter}] *\d+ *[{delimiter}] *\d|\uffff")
            is_open = any(map(row_like.search, inner))
            number = reader.line_num - (len(inner) if is_open else 0)
            yield Line(number, [" ".join(cell.split()) for cell in cells], is_open)
    except csv.Error as error:
        raise Refusal(f"{path}, line {reader.line_num}: {error}") from None


@dataclass
class Table:
    headings: list[str]
    fields: list[str]
    axes: list[str]
    lines: list[Line]
    delimiter: str

    def sizes_of(self, cells: list[str]) -> tuple[int, ...]:
        if any(cells[len(self.fields) :]):
            raise ValueError(
                f"it has {len(cells)} cells under {len(self.fields)} headings; "
                f"quote a cell that holds '{self.delimiter}'"
            )
        row = dict(zip(self.fields, cells, strict=False))
        for axis in self.axes:
            if not row.get(axis):
                raise ValueError(f"column '{axis}' is empty")
        if self.axes == ["shape"]:
            return parse_sizes(row["shape"])
        for place, field in enumerate(self.fields):
            joined = self.delimiter.join(cells[place : place + 2])
            if field in self.axes and re.fullmatch(r"\d{1,3},0\d\d", joined):
                raise ValueError(f"'{joined}' is ambiguous: write a size as its digits alone")
        decimal_mark = "," if self.delimiter == ";" else "."
        return tuple(parse_size(row[axis], decimal_mark) for axis in self.axes)

    def looks_like_a_row(self, cells: list[str]) -> bool:
        try:
            return bool(self.sizes_of(cells))
        except ValueError:
            return False


def find_table(path: Path, operation: str, mapping: Mapping[str, str]) -> Table:
    """The header is the first line that names the operation's sizes, whatever lies above it."""
    text = read_text(path)
    tables = []
    for delimiter in DELIMITERS:
        lines = list(numbered_rows(path, text, delimiter))
        for index, line in enumerate(lines):
            headings = [column_name(cell) for cell in line.cells]
            fields = columns.name_fields(headings, operation, mapping)
            if choices := [
                axes for axes in columns.axis_choices(operation) if set(axes) <= set(fields)
            ]:
                tables.append(Table(headings, fields, choices[0], lines[index + 1 :], delimiter))
                break
    if tables:
        # Under a lone heading, each line is one cell, commas and all.
        return max(tables, key=lambda table: (len(table.fields), table.delimiter == "|"))
    lines = list(numbered_rows(path, text, "\0"))
    if lines and all(re.match(r"#|[\d\s,;|xX*\u00d7()[\]]+$", line.cells[0]) for line in lines):
        return Table(["shape"], ["shape"], ["shape"], lines, "|")
    wanted = ", ".join(columns.axis_choices(operation)[-1])
    raise Refusal(
        f"{path}: no header for {operation}, which needs columns {wanted}; or shape. "
        "The key 'columns' maps other headings to those"
    )


def data_lines(path: Path, table: Table, notes: list[str]) -> Iterator[Line]:
    comments = []
    for line in table.lines:
        if line.is_open:
            raise Refusal(f"{path}, line {line.number}: a quote is left open")
        first = column_name(next(cell for cell in line.cells if cell))
        if line.cells[0].startswith("#"):
            comments += [str(line.number)] if table.looks_like_a_row(line.cells) else []
        # A header repeats where files were joined end to end.
        elif first not in TOTALS and [column_name(cell) for cell in line.cells] != table.headings:
            yield line
    if comments:
        shown = ", ".join(comments[:5]) + (", ..." if comments[5:] else "")
        notes.append(f"line {shown}: taken for a comment, for its '#', though it looks like a row")


def read_values(operation: str, rows: list[dict[str, str]]) -> list[dict[str, object]]:
    """A column with a cell that makes no sense as its field is left unread, as an unknown one is."""
    values: list[dict[str, object]] = [{} for _ in rows]
    for field, read in columns.READERS.get(operation, {}).items():
        try:
            column = [read(plain(row[field]).lower()) for row in rows]
        except (KeyError, ValueError):
            continue
        for own, value in zip(values, column, strict=True):
            own[field] = value
    return values


def read_shapes(
    path: Path, operation: str, mapping: Mapping[str, str] | None = None
) -> tuple[list[Shape], list[str]]:
    """`mapping` gives the field of some columns. Also returns what the user should be told."""
    table = find_table(path, operation, mapping or {})
    for name in {*table.axes, "type", "options", *columns.READERS.get(operation, {})}:
        if table.fields.count(name) > 1:
            raise Refusal(f"{path}: two columns are named '{name}'")
    notes: list[str] = []
    lines = list(data_lines(path, table, notes))
    if not lines:
        raise Refusal("; ".join([f"{path}: has no shapes", *notes]))
    padding = [""] * len(table.fields)
    rows = [dict(zip(table.fields, line.cells + padding, strict=False)) for line in lines]
    values = read_values(operation, rows)
    if exchanged := columns.is_column_major(list(values[0])):
        notes.append("its GEMMs are column-major, as in BLAS, so M and N change places here")
    used = {*table.axes, *LABELS, *values[0], "type", "options", IGNORED, ""}
    used |= {"b_type"} if operation == "gemm" and "type" in table.fields else set()
    unused = [
        heading
        for heading, field in zip(table.headings, table.fields, strict=True)
        if field not in used and not columns.changes_nothing(field, rows)
    ]
    if unused:
        notes.append(
            f"{operation} has no use for the column {', '.join(unused)}; in the spec, "
            f'columns = {{ "{unused[0]}" = "FIELD" }} maps it to a field, or to "{IGNORED}"'
        )

    shapes = []
    for line, row, own in zip(lines, rows, values, strict=True):
        origin = f"{path}, line {line.number}"
        try:
            job = columns.job_of(table.sizes_of(line.cells), own, table.headings)
        except ValueError as error:
            raise Refusal(f"{origin}: {error}") from None
        label = " ".join(row[name] for name in LABELS if row.get(name))
        options = " ".join(filter(None, (shlex.join(job.options), row.get("options"))))
        types = columns.types_of(row, exchanged) if operation == "gemm" else row.get("type", "")
        shapes.append(Shape(job.sizes, origin, label, plain(types), options))
    return shapes, notes
