"""The CSV files of a sweep's folder. docs/sweeps.md lists their columns."""

import csv
import dataclasses
import fcntl
import io
import math
import os
import re
import typing
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from lanekit_perf.problems import Refusal

# Modelled rows have a version of their own, so that no older reader takes them for measured.
MEASURED_FORMAT, MODELLED_FORMAT = 1, 2
FORMATS = (MEASURED_FORMAT, MODELLED_FORMAT)
OF_THE_MODEL = ("modelled", "calibrated", "cycles", "blocks", "limit")
LEAST_SAMPLES = 5
COUNTS = (
    *("lds_instructions", "bank_conflicts", "global_instructions", "useful_bytes"),
    *("touched_bytes", "barriers", "matrix_instructions"),
)


@dataclass(frozen=True, kw_only=True)
class Row:
    case: str
    label: str = ""
    operation: str
    type: str
    shape: str
    options: str
    instance: str
    kernel: str = ""
    status: str
    emulated: bool
    median_ms: float | None = None
    low_ms: float | None = None
    high_ms: float | None = None
    spread: float | None = None
    stable: bool = False
    samples: int | None = None
    launches: int | None = None
    copies: int | None = None
    bytes: int
    flops: int
    gb_per_s: float | None = None
    tflop_per_s: float | None = None
    tolerance_used: float | None = None
    lds_instructions: int | None = None
    bank_conflicts: int | None = None
    global_instructions: int | None = None
    useful_bytes: int | None = None
    touched_bytes: int | None = None
    barriers: int | None = None
    matrix_instructions: int | None = None
    modelled: bool = False
    calibrated: bool = False
    cycles: int | None = None
    blocks: int | None = None
    limit: str = ""
    device: str
    arch: str
    hardware: str
    compiler: str
    commit: str
    date: str
    message: str = ""
    format: int = MEASURED_FORMAT  # last, so that it shows a row to be whole

    @property
    def clock(self) -> str:
        """Where the time comes from. Times of two clocks are never compared."""
        return "model" if self.modelled else "emulator" if self.emulated else "GPU"

    @property
    def platform(self) -> str:
        """The same for devices whose times may be compared, such as a machine's eight GPUs."""
        return self.device if self.clock == "emulator" else f"{self.arch} {self.hardware}"

    @property
    def problem(self) -> str:
        """The case, but for its instance."""
        return " ".join(filter(None, (self.operation, self.type, self.shape, self.options)))

    @property
    def is_peer(self) -> bool:
        return self.instance.startswith("peer:")

    @property
    def is_own(self) -> bool:
        """A variant of a kernel of the user's."""
        return self.instance.startswith("own:")

    @property
    def time(self) -> float:
        """In milliseconds; 0 unless it was right, and was modelled or sampled outside the checker."""
        sampled = self.status == "ok" and (self.modelled or (self.samples or 0) >= LEAST_SAMPLES)
        return (self.median_ms or 0) if sampled else 0

    @property
    def uncertainty(self) -> float:
        """Of the time, as a share of it: the wider of its confidence interval and half its spread."""
        reach = max((self.high_ms or 0) - self.time, self.time - (self.low_ms or self.time))
        return max(reach / self.time, (self.spread or 0) / 2)


KINDS = typing.get_type_hints(Row)
COLUMNS = list(KINDS)
NEEDED = [field.name for field in dataclasses.fields(Row) if field.default is dataclasses.MISSING]


def columns_for(modelled: bool) -> list[str]:
    return [name for name in COLUMNS if modelled or name not in OF_THE_MODEL]


def noise_between(a: Row, b: Row) -> float:
    """The share by which two times may differ by chance. Samples within a run understate what
    changes between runs, so there is a floor. The model repeats exactly, but its sampling makes a
    small change to a kernel move the time by about that much."""
    floor = max({"emulator": 0.1, "GPU": 0.03, "model": 0.02}[row.clock] for row in (a, b))
    return max(floor, math.hypot(a.uncertainty, b.uncertainty))


def cell_of(value: object) -> str:
    if isinstance(value, str):
        text = " ".join(value.split())  # one line a row, so that a torn one is plain to see
        return f"'{text}" if text.startswith(tuple("=+-@'")) else text  # never a formula
    return "" if value is None else str(value).lower()


def value_of(column: str, cell: str, decimal_commas: bool) -> object:
    kinds = typing.get_args(KINDS[column]) or (KINDS[column],)
    if kinds[0] is str:
        return cell.removeprefix("'")
    if kinds[0] is bool:
        return bool(("false", "true").index(cell.lower()))
    if not cell and len(kinds) > 1:
        return None
    if decimal_commas and kinds[0] is float:
        cell = cell.replace(",", ".")
    if not 0 <= float(cell) < math.inf:
        raise ValueError
    return kinds[0](float(cell))


def row_of(cells: Mapping[str, str], where: str, decimal_commas: bool = False) -> Row:
    if cells["format"] not in map(str, FORMATS):
        raise Refusal(f"{where}: the format is '{cells['format']}', and this lanekit reads 1 and 2")
    values: dict[str, typing.Any] = {}
    for column in COLUMNS:
        if column in cells:
            try:
                values[column] = value_of(column, cells[column], decimal_commas)
            except ValueError:
                raise Refusal(f"{where}: column '{column}' cannot be '{cells[column]}'") from None
        elif column in NEEDED:
            raise Refusal(f"{where}: there is no column '{column}'")
    if values.get("modelled", False) != (values["format"] == MODELLED_FORMAT):
        raise Refusal(f"{where}: format 2 is for modelled rows, and column 'modelled' disagrees")
    return Row(**values)


def split_header(line: str) -> tuple[list[str], str]:
    """The columns' names and their delimiter, which a spreadsheet may both have changed."""
    delimiter = max(",;\t", key=line.count)
    cells = next(csv.reader([line], delimiter=delimiter), [])
    return [cell.strip().lower() for cell in cells], delimiter


def read_file(path: Path) -> Iterator[Row]:
    """Gives nothing for a CSV of another kind, such as one of shapes."""
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    lines = text.split("\n")
    header, delimiter = split_header(lines[0])
    if not {"case", "median_ms", "samples", "format"} <= set(header):
        # To pass over it would lose a shard without a word. A lone line may be a torn header.
        if len(lines) > 1 and re.search(r"(?i)median.?ms.*tolerance.?used", text[:4096]):
            raise Refusal(f"{path}: results need their own header, on line 1")
        return
    for number, line in enumerate(lines[1:], 2):
        cells = next(csv.reader([line], delimiter=delimiter), [])
        whole = len(cells) == len(header) and cells[header.index("format")]
        if whole and [cell.strip().lower() for cell in cells] != header:
            named = dict(zip(header, cells, strict=True))
            yield row_of(named, f"{path}, line {number}", decimal_commas=delimiter != ",")
        # Only the last line may be cut short: by a kill, or as another shard writes it.
        elif not whole and line.strip(",; \t") and number < len(lines):
            raise Refusal(f"{path}, line {number}: the row is damaged; delete it to measure again")


def read_folder(folder: Path) -> list[Row]:
    """The latest row of each case on each platform."""
    rows = [row for path in sorted(folder.glob("*.csv")) for row in read_file(path)]
    latest = {(row.platform, row.case): row for row in rows}
    for row in sorted(rows, key=lambda row: row.date):
        latest[row.platform, row.case] = row
    return list(latest.values())


def read_results(path: Path) -> list[Row]:
    """Of a folder that a user names, which must have some."""
    if not path.is_dir():
        raise Refusal(f"{path}: not a folder; name one that a sweep wrote")
    rows = [row for row in read_folder(path) if row.status != "planned"]
    if not rows:
        raise Refusal(f"{path}: no CSV file here has results of a sweep")
    return rows


def line_of(cells: list[str], delimiter: str = ",") -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerow(cells)
    return text.getvalue().encode()


class ResultFile:
    """One shard's own file. No two writers share one, so network file systems are safe too."""

    def __init__(self, path: Path, modelled: bool = False) -> None:
        self.path, self.columns = path, columns_for(modelled)
        self.delimiter = ","
        self.file = path.open("a+b", buffering=0)
        try:
            fcntl.flock(self.file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Refusal(f"{path}: another sweep is writing this shard now") from None
        self.mend_end()

    def mend_end(self) -> None:
        self.file.seek(0)
        data = self.file.readall()
        ended, newline, rest = data.rpartition(b"\n")
        header = line_of(self.columns)
        if header.startswith(data):
            self.write(header[len(data) :])
            return
        names, self.delimiter = split_header(data.decode("utf-8-sig", "replace").splitlines()[0])
        if names != self.columns:
            raise Refusal(f"{self.path}: has other columns than this lanekit's; use a new folder")
        if cells := next(csv.reader([rest.decode(errors="replace")], delimiter=self.delimiter), []):
            if len(cells) == len(self.columns) and cells[-1]:
                self.write(b"\n")
            else:
                self.file.truncate(len(ended + newline))

    def write(self, data: bytes) -> None:
        size = self.file.seek(0, os.SEEK_END)
        try:
            while data:
                data = data[self.file.write(data) :]
            os.fsync(self.file.fileno())
        except OSError as error:
            self.file.truncate(size)
            raise Refusal(f"{self.path}: {error.strerror}") from None

    def append(self, row: Row) -> None:
        self.write(
            line_of([cell_of(getattr(row, column)) for column in self.columns], self.delimiter)
        )

    def close(self) -> None:
        self.file.close()
