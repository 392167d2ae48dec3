"""Element types, as lanekit, NumPy and DLPack name them."""

import importlib
from typing import Any

import numpy as np

from lanekit import _native
from lanekit._errors import InvalidArgumentError

DType = np.dtype[Any]
SIGNED, UNSIGNED, FLOAT, BFLOAT, BOOL = 0, 1, 2, 4, 6
# lanekit's name, NumPy's, the DLDataTypeCode and the bits.
NARROW_ROWS = [
    ("bf16", "bfloat16", BFLOAT, 16),
    ("e4m3", "float8_e4m3fn", 10, 8),
    ("e4m3fnuz", "float8_e4m3fnuz", 11, 8),
    ("e5m2", "float8_e5m2", 12, 8),
    ("e5m2fnuz", "float8_e5m2fnuz", 13, 8),
    ("e8m0", "float8_e8m0fnu", 14, 8),
]
ROWS = [
    ("u8", "bool", BOOL, 8),
    *((f"f{bits}", f"float{bits}", FLOAT, bits) for bits in (16, 32, 64)),
    *((f"i{bits}", f"int{bits}", SIGNED, bits) for bits in (8, 16, 32, 64)),
    *((f"u{bits}", f"uint{bits}", UNSIGNED, bits) for bits in (8, 16, 32, 64)),
    *NARROW_ROWS,
]
IN_NUMPY = {ours: theirs for ours, theirs, *_ in ROWS}
IN_LANEKIT = {theirs: ours for ours, theirs, *_ in ROWS}
TO_DLPACK = {theirs: (code, bits) for _, theirs, code, bits in ROWS}
FROM_DLPACK = {element: theirs for theirs, element in TO_DLPACK.items()}


def dtype_of(given: Any) -> DType:
    """Takes lanekit's names, NumPy's types and PyTorch's. So "f16" and "i8" count bits."""
    if isinstance(given, str) or type(given).__module__ == "torch":
        given = IN_NUMPY.get(given, str(given).removeprefix("torch."))
        if any(given == row[1] for row in NARROW_ROWS):
            importlib.import_module("ml_dtypes")  # That takes a second, so it waits until now.
    try:
        dtype: DType = np.dtype(given)
    except TypeError:
        raise InvalidArgumentError(f"{given!r} is not a type") from None
    if dtype.name not in IN_LANEKIT:
        raise InvalidArgumentError(f"lanekit has no type {dtype}; it has {', '.join(IN_NUMPY)}")
    return dtype if dtype.isnative else dtype.newbyteorder()


def name_of(dtype: DType) -> str:
    return IN_LANEKIT[dtype.name]


def code_of(dtype: DType) -> int:
    return _native.type_code(name_of(dtype))


def is_integer(dtype: DType) -> bool:
    return dtype.kind in "iub"
