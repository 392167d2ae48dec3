"""A spec's formulas: Python expressions over the shape's axes and the variant's macros."""

import math
from collections.abc import Mapping
from typing import Any


def ceil_div(a: int, b: int) -> int:
    return -(-a // b)


FUNCTIONS = {"ceil_div": ceil_div, "min": min, "max": max, "sqrt": math.sqrt}


def evaluate(formula: object, names: Mapping[str, object]) -> Any:
    """A value that is not text stands for itself."""
    if isinstance(formula, list):
        return [evaluate(each, names) for each in formula]
    if not isinstance(formula, str):
        return formula
    try:
        return eval(formula.strip(), {"__builtins__": {}, **FUNCTIONS, **names})
    except NameError as error:
        known = ", ".join([*names, *FUNCTIONS])
        raise ValueError(
            f"{formula!r} has an unknown name, {error.name}; there are {known}"
        ) from None
    except Exception as error:
        raise ValueError(f"{formula!r}: {error}") from None


def size(formula: object, names: Mapping[str, object]) -> int:
    value = evaluate(formula, names)
    if type(value) is not int or value < 0:
        raise ValueError(f"{formula!r} is {value!r}, and not a size; // and ceil_div divide sizes")
    return value


def sizes(formulas: object, names: Mapping[str, object]) -> list[int]:
    return [size(each, names) for each in (formulas if isinstance(formulas, list) else [formulas])]
