"""Element types, as lanekit, NumPy and DLPack name them."""

from typing import Any

import ml_dtypes
import numpy as np

from lanekit import _native
from lanekit._errors import InvalidArgumentError

DType = np.dtype[Any]
SIGNED, UNSIGNED, FLOAT, BFLOAT, BOOL = 0, 1, 2, 4, 6
# Each with its DLDataTypeCode.
ROWS = [
    *((f"f{bits}", np.dtype(f"float{bits}"), FLOAT) for bits in (16, 32, 64)),
    *((f"i{bits}", np.dtype(f"int{bits}"), SIGNED) for bits in (8, 16, 32, 64)),
    *((f"u{bits}", np.dtype(f"uint{bits}"), UNSIGNED) for bits in (8, 16, 32, 64)),
    ("bf16", np.dtype(ml_dtypes.bfloat16), BFLOAT),
    ("e4m3", np.dtype(ml_dtypes.float8_e4m3fn), 10),
    ("e4m3fnuz", np.dtype(ml_dtypes.float8_e4m3fnuz), 11),
    ("e5m2", np.dtype(ml_dtypes.float8_e5m2), 12),
    ("e5m2fnuz", np.dtype(ml_dtypes.float8_e5m2fnuz), 13),
]
NAMED = {name: dtype for name, dtype, _ in ROWS}
NAMES = {dtype: name for name, dtype, _ in ROWS} | {np.dtype(bool): "u8"}
DLPACK_CODES = {dtype: code for _, dtype, code in ROWS} | {np.dtype(bool): BOOL}
FROM_DLPACK = {(code, 8 * dtype.itemsize): dtype for dtype, code in DLPACK_CODES.items()}


def dtype_of(given: Any) -> DType:
    """Takes lanekit's names, NumPy's types and PyTorch's. So "f16" and "i8" count bits."""
    if isinstance(given, str) and given in NAMED:
        return NAMED[given]
    if type(given).__module__ == "torch":
        given = str(given).removeprefix("torch.")
    try:
        dtype: DType = np.dtype(given)
    except TypeError:
        raise InvalidArgumentError(f"{given!r} is not a type") from None
    dtype = dtype if dtype.isnative else dtype.newbyteorder()
    if dtype not in NAMES:
        raise InvalidArgumentError(f"lanekit has no type {dtype}; it has {', '.join(NAMED)}")
    return dtype


def code_of(dtype: DType) -> int:
    return _native.type_code(NAMES[dtype])


def is_integer(dtype: DType) -> bool:
    return dtype.kind in "iub"
