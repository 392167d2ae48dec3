"""The fastest variant of each kernel, type and shape, as lanekit.tuned_defines reads them."""

import json

from lanekit_perf.own.recipe import parse_instance
from lanekit_perf.problems import Refusal
from lanekit_perf.results import Row

FORMAT_VERSION = 1


def winners_of(rows: list[Row]) -> list[Row]:
    best: dict[tuple[str, str], Row] = {}
    for row in sorted((row for row in rows if row.is_own and row.time), key=lambda row: row.time):
        best.setdefault((row.problem, row.instance.split()[0]), row)
    return sorted(best.values(), key=lambda row: (row.operation, row.type, row.bytes, row.case))


def entry_of(row: Row) -> dict[str, object]:
    try:
        (kernel, defines), shape = (
            parse_instance(row.instance),
            list(map(int, row.shape.split("x"))),
        )
    except ValueError:
        raise Refusal(f"case '{row.case}': its instance or its shape is damaged") from None
    job = {"kernel": kernel, "type": row.type, "shape": shape, "options": row.options}
    return job | {"defines": defines, "ms": row.time}


def variants_text(platform: str, winners: list[Row]) -> str:
    head = {"lanekit-variants": FORMAT_VERSION, "device": platform, "clock": winners[0].clock}
    entries = ",\n".join(f"  {json.dumps(entry_of(row))}" for row in winners)
    return f'{json.dumps(head)[:-1]}, "variants": [\n{entries}\n]}}\n'
