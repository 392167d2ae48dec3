"""Building blocks for AMD GPU kernels in plain C, with an emulator, a simulator and a timing model.

Each operation takes NumPy arrays, PyTorch tensors or Arrays, and gives a result of the same kind.
"""

from lanekit._arrays import Array
from lanekit._attention import attention
from lanekit._calls import to_device
from lanekit._devices import Device, Estimate, Model, devices, on_stream
from lanekit._errors import CompileError, Error, InvalidArgumentError, KernelError
from lanekit._grouped import grouped_gemm
from lanekit._kernels import Kernel, Module, compile
from lanekit._layers import gated_activation, gather, gather_sum, rope, sort_choices, top_k_softmax
from lanekit._operations import activate, add, convert, copy, multiply, permute, transpose
from lanekit._pool import avg_pool2d, max_pool2d
from lanekit._products import conv2d, gemm
from lanekit._rows import add_rmsnorm, layernorm, reduce, rmsnorm, scan, softmax
from lanekit._tuned import tuned_defines

__all__ = [
    "Array",
    "CompileError",
    "Device",
    "Error",
    "Estimate",
    "InvalidArgumentError",
    "Kernel",
    "KernelError",
    "Model",
    "Module",
    "activate",
    "add",
    "add_rmsnorm",
    "attention",
    "avg_pool2d",
    "compile",
    "conv2d",
    "convert",
    "copy",
    "devices",
    "gated_activation",
    "gather",
    "gather_sum",
    "gemm",
    "grouped_gemm",
    "layernorm",
    "max_pool2d",
    "multiply",
    "on_stream",
    "permute",
    "reduce",
    "rmsnorm",
    "rope",
    "scan",
    "softmax",
    "sort_choices",
    "to_device",
    "top_k_softmax",
    "transpose",
    "tuned_defines",
]
