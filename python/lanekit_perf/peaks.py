"""Peak rates of one GPU of each architecture, from its vendor's data sheet. Matrix rates are dense."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Peak:
    product: str
    compute_units: int
    gigahertz: float
    gb_per_s: float
    f32: float  # TFLOP/s
    f16: float  # also bf16
    i8: float  # also fp8, where there are such instructions

    def tflop_per_s(self, type_: str) -> float:
        if type_ in ("f16", "bf16"):
            return self.f16
        return self.i8 if re.match(r"[iu]8|e\dm\d", type_) else self.f32


PEAKS = {
    "gfx90a": Peak("MI250X, one die", 110, 1.7, 1638, 47.9, 191.5, 191.5),
    "gfx942": Peak("MI300X", 304, 2.1, 5300, 163.4, 1307.4, 2614.9),
    "gfx950": Peak("MI355X", 256, 2.4, 8000, 157.3, 2516.6, 5033.2),
    "gfx1100": Peak("RX 7900 XTX", 96, 2.5, 960, 61.4, 122.9, 122.9),
    "gfx1201": Peak("RX 9070 XT", 64, 2.97, 640, 48.7, 194.6, 389.3),
    "sm_90": Peak("H100 SXM", 132, 1.98, 3350, 66.9, 989.4, 1978.9),
}
