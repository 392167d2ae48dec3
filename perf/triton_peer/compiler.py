"""Compiles variants of kernels.py, which needs no GPU. Standard input lists them in JSON, each with
the path for its code object. The launch sizes, or the reason why there are none, go beside that."""

import json
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import kernels
import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

TYPES = {"f32": "fp32", "f16": "fp16", "bf16": "bf16"}
TYPES |= {"e4m3": "fp8e4nv", "e4m3fnuz": "fp8e4b8"}


def build(variant):
    kernel, constants = getattr(kernels, variant["kernel"]), dict(variant["constants"])
    pointers = {"in": variant["type"], "out": variant["out_type"], "f32": "f32"}
    signature, hints = {}, {}
    for place, name in enumerate(kernel.arg_names):
        prefix = name.partition("_")[0]
        if name in constants:
            signature[name] = "constexpr"
        elif prefix in pointers:
            # Triton's launcher finds these out about aligned tensors under 2 GiB.
            signature[name] = f"*{TYPES[pointers[prefix]]}"
            hints[place,] = [["tt.divisibility", 16], ["tt.pointer_range", 32]]
        else:
            signature[name] = "fp32" if prefix == "real" else "i32"
            hints[place,] = [["tt.divisibility", 16]] * (name in variant["multiples_of_16"])
    lanes = 64 if variant["arch"].startswith("gfx9") else 32
    path = Path(variant["path"])
    try:
        compiled = triton.compile(
            ASTSource(kernel, signature, constants, hints),
            GPUTarget("hip", variant["arch"], lanes),
            dict(variant["options"]),
        )
        path.write_bytes(compiled.asm["hsaco"])
        facts = {"lds": compiled.metadata.shared}
    except (RuntimeError, triton.CompilationError) as error:
        facts = {"error": str(error)}
    path.with_suffix(".json").write_text(json.dumps(facts))


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        list(pool.map(build, json.load(sys.stdin)))
