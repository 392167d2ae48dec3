"""What the columns of a table of shapes mean, under the headings that other tools write."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass

# The columns that can give an operation's --shape, longest first.
AXES = {
    "gemm": ["batch m n k", "m n k"],
    "attention": [
        "batch heads kv_heads q_length kv_length dim",
        "batch heads kv_heads length length dim",
        "batch heads heads q_length kv_length dim",
        "batch heads length dim",
    ],
    "grouped-gemm": ["groups m n k rows", "groups m n k"],
    "conv2d": ["n h w c filters r s"],
}
OTHER_AXES = ["batch rows columns", "rows columns", "size"]
LABELS = ("model", "layer", "name", "label", "source")
IGNORED = "ignore"

SYNONYMS = {"cols": "columns", "dtype": "type", "head_dim": "dim", "batch_size": "batch"}
# Each counts only where the table has no column of the field's own name. The first that is there wins.
ALIASES = {
    "gemm": {
        "batch": "batch_count b",
        "type": "a_type q_dtype_w precision",
        "out_type": "d_type c_type outdtype out_dtype",
        "blas_transpose_a": "transa trans_a a_transpose",
        "blas_transpose_b": "transb trans_b b_transpose",
        "bias": "bias_vector",
        "activation": "activation_type",
        "scale_a": "scalea scaleab",
        "scale_b": "scaleb",
    },
    "conv2d": {
        "filters": "k",
        "padding_h": "pad_h",
        "padding_w": "pad_w",
        "stride_h": "vertical_stride",
        "stride_w": "horizontal_stride",
    },
}
# Only aiter's lists have these, and its weights are N x K.
AITERS = {"q_dtype_w", "scaleab", "bpreshuffle"}
# These tell of a run or of another library's kernel, and not of the job.
RESULTS = re.compile(
    r"(.*_)?(us|msec|gflops|tflops|gb/s|iters)|time|bw|errratio|norm_error|[ar]tol|gfx|gcnarchname|cus"
    r"|cu_num|kernel_?(id|name)|solution_(index|name)|splitk|rotating_buffer|flush|use_gpu_timer"
    r"|bias_type|aux_type"
)


def plain(text: str) -> str:
    """Without the wide digits, fixed spaces and invisible marks that come with pasting."""
    text = unicodedata.normalize("NFKC", text)
    return " ".join("".join(c for c in text if unicodedata.category(c) != "Cf").split())


def column_name(cell: str) -> str:
    """hipblaslt-bench numbers its header, as in [0]:transA."""
    name = re.sub(r"^\[\d+\]", "", plain(cell).lower()).strip("#: ")
    name = re.sub(r"[ -]+", "_", name)
    return SYNONYMS.get(name, name)


def without_remark(name: str) -> str:
    """h_(input) is h."""
    return re.sub(r"_?\(.*\)$", "", name)


def flag(cell: str) -> bool:
    return {"": 0, "0": 0, "false": 0, "no": 0, "n": 0, "1": 1, "true": 1, "yes": 1, "y": 1}[
        cell
    ] == 1


def transposed(cell: str) -> bool:
    return cell in ("t", "c") or flag(cell)


def scale(cell: str) -> str:
    """hipBLASLt writes 1 for a single scale, and 2 for a vector."""
    return "each" if cell == "2" else "one" if flag(cell) else ""


def activation(cell: str) -> str:
    known = ("relu", "gelu", "gelu-tanh", "gelu_tanh", "silu", "swish", "sigmoid", "tanh")
    return {"": "", "none": "", **{name: name for name in known}}[cell]


def number(cell: str) -> float | None:
    return float(cell.replace(",", ".")) if cell else None


def count(cell: str) -> int | None:
    return int(cell) if cell else None


# Each reads a cell, in lower case, or raises KeyError or ValueError.
READERS: dict[str, dict[str, Callable[[str], object]]] = {
    "gemm": {
        "out_type": str,
        **dict.fromkeys(("transpose_a", "transpose_b"), transposed),
        **dict.fromkeys(("blas_transpose_a", "blas_transpose_b"), transposed),
        **dict.fromkeys(("alpha", "beta"), number),
        **dict.fromkeys(("scale_a", "scale_b"), scale),
        "bias": flag,
        "activation": activation,
    },
    "conv2d": {
        "out_type": str,
        "bias": flag,
        "activation": activation,
        "groups": count,
        **{f"{name}_{way}": count for name in ("stride", "padding", "dilation") for way in "hw"},
    },
    "attention": {"causal": flag},
}


def axis_choices(operation: str) -> list[list[str]]:
    return [axes.split() for axes in ["shape", *AXES.get(operation, OTHER_AXES)]]


def fields_of(operation: str) -> list[str]:
    axes = [axis for choice in axis_choices(operation) for axis in choice]
    return list(dict.fromkeys([*axes, *LABELS, "type", "options", *READERS.get(operation, {})]))


def name_fields(headings: list[str], operation: str, mapping: Mapping[str, str]) -> list[str]:
    """The field of each column, or its own name where it has none."""
    fields = [mapping.get(name, name) for name in headings]
    for field in fields_of(operation):
        for alias in [field, *ALIASES.get(operation, {}).get(field, "").split()]:
            places = [
                place
                for place, name in enumerate(headings)
                if without_remark(name) == alias and name not in mapping
            ]
            if field not in fields:
                for place in places:
                    fields[place] = field
    return fields


@dataclass(frozen=True)
class Job:
    sizes: tuple[int, ...]
    options: list[str]


def as_row_major(sizes: tuple[int, ...], values: dict[str, object]) -> tuple[int, ...]:
    """A BLAS is column-major. The same bytes, read by rows, make the product of B and A."""
    values["transpose_a"] = values.pop("blas_transpose_b", False)
    values["transpose_b"] = values.pop("blas_transpose_a", False)
    values["scale_a"], values["scale_b"] = values.get("scale_b"), values.get("scale_a")
    return (*sizes[:-3], sizes[-2], sizes[-3], sizes[-1]) if len(sizes) >= 3 else sizes


def is_column_major(fields: list[str]) -> bool:
    return "blas_transpose_a" in fields or "blas_transpose_b" in fields


def job_of(sizes: tuple[int, ...], values: dict[str, object], headings: list[str]) -> Job:
    """`values` are what the READERS made of a row."""
    if "scaleab" in headings:
        values.setdefault("scale_b", values.get("scale_a"))
    if AITERS & set(headings) and "m" in headings:
        values.setdefault("transpose_b", True)
    if is_column_major(list(values)):
        sizes = as_row_major(sizes, values)
    words = [
        f"--{name}"
        for name in ("transpose-a", "transpose-b", "causal")
        if values.get(name.replace("-", "_"))
    ]
    valued = {
        "out_type": "out-dtype",
        "activation": "activation",
        "scale_a": "scale-a",
        "scale_b": "scale-b",
    }
    words += [f"--{option}={values[name]}" for name, option in valued.items() if values.get(name)]
    words += ["--bias=any"] if values.get("bias") else []
    words += [f"--alpha={values['alpha']:g}"] if values.get("alpha") not in (None, 1) else []
    words += ["--addend=any", f"--beta={values['beta']:g}"] if values.get("beta") else []
    for name, usual in ("stride", 1), ("padding", 0), ("dilation", 1):
        pair = [usual if (own := values.get(f"{name}_{way}")) is None else own for way in "hw"]
        words += [f"--{name}={pair[0]},{pair[1]}"] if pair != [usual, usual] else []
    words += [f"--groups={values['groups']}"] if values.get("groups") not in (None, 1) else []
    return Job(sizes, words)


def types_of(row: dict[str, str], exchanged: bool) -> str:
    """A GEMM's type, or its two. A column-major one has A and B exchanged."""
    first, second = row.get("type", ""), row.get("b_type", "")
    if not first or second in ("", first):
        return first
    return f"{second}+{first}" if exchanged else f"{first}+{second}"


def changes_nothing(name: str, rows: list[dict[str, str]]) -> bool:
    """Whether a column that has no field is known to leave the job as it is."""

    def holds(*choices: str) -> bool:
        return all(row.get(name, "").lower() in choices for row in rows)

    def repeats(field: str) -> bool:
        return all(row.get(name) == row.get(field) for row in rows)

    if RESULTS.fullmatch(without_remark(name)) or holds(""):
        return True
    if re.fullmatch("bpreshuffle|grouped_gemm|scale[cd]|amaxd|swizzle_[ab]", name):
        return holds("0", "false")
    if name == "compute_type":
        return holds("f32_r", "f64_r", "i32_r")
    return name == "c_type" and repeats("out_type")
