from collections.abc import Sequence


def text_table(header: Sequence[str], rows: Sequence[Sequence[object]], align: str) -> str:
    """`align` has a < or a > for each column."""
    lines = [[str(cell) for cell in line] for line in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(
            f"{cell:{side}{width}}" for cell, side, width in zip(line, align, widths, strict=True)
        ).rstrip()
        for line in lines
    )
