"""The names that programs may rely on. Run it to add new ones to public_names.txt."""

import ast
import re
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "python"))

from project import ROOT, lanekit, run, tool

RECORD = Path(__file__).with_suffix(".txt")
HEADERS = [
    *sorted(ROOT.glob("include/lanekit/*.h")),
    *sorted(ROOT.glob("include/lanekit/kernels/*_arguments.h")),
]
KERNEL_HEADERS = [
    ROOT / f"include/lanekit/kernels/{name}.h"
    for name in ("gemm", "gemm_block", "gemm_forget", "attention")
]
# What emulated kernels call in the library, and what lies behind LK_DECLARE_KERNEL.
INTERNAL = re.compile(r"lk_emu_|lk_kernel_$|lk_kernel\.")
# abidiff overlooks every change to a struct that it allows to grow, so their members are recorded.
GROWING = r"lk_(?:\w+_problem|device_info|profile_line|estimate|estimate_line|gemm_arguments|attention_arguments|source|compiled_kernel|argument)"


def c_names():
    source = "".join(f'#include "{path}"\n' for path in HEADERS)
    clang = [tool("clang-22"), "-xc", "-std=c11", "-DLKI_EMULATE=gfx942", f"-I{ROOT}/include", "-"]
    macros = re.findall(r"^#define (\w+)", run(*clang, "-E", "-dM", input=source).stdout, re.M)
    code = re.sub(r'"(\\.|[^"\\])*"', "", run(*clang, "-E", "-P", input=source).stdout)
    names = {
        name for name in [*macros, *re.findall(r"\w+", code)] if name.startswith(("lk_", "LK_"))
    }
    layouts = run(
        *clang, "-fsyntax-only", "-Xclang", "-fdump-record-layouts-complete", input=source
    )
    for struct, body in re.findall(r"\| struct (lk_\w+)\n(.*?)sizeof=", layouts.stdout, re.S):
        members = re.findall(r"\|   \S.* (\w+)$", body, re.M)
        names |= {f"{struct}.{member}" for member in members if not member.startswith("lki_")}
    return {name for name in names | numbers(code, layouts.stdout) | settings() if is_public(name)}


def is_public(name):
    return not INTERNAL.match(name)


def numbers(code, layouts):
    """What programs and kernel objects have compiled in, and abidiff does not see."""
    found = set()
    for body in re.findall(r"\benum lk_\w+ \{(.*?)\}", code, re.S):
        members = [" ".join(member.split()) for member in body.split(",") if member.strip()]
        assert all(" = " in member for member in members), f"these need explicit values: {members}"
        found |= set(members)
    for struct, body in re.findall(rf"\| struct ({GROWING})\n(.*?)sizeof=", layouts, re.S):
        places = re.findall(r"(\d+) \|   (\S.*) (\w+)$", body, re.M)
        found |= {f"{struct}.{member}: {kind} at {offset}" for offset, kind, member in places}
    return found


def settings():
    names = set(
        re.findall(
            r"\bLK_(?:GEMM|ATTENTION)_\w+", "".join(path.read_text() for path in KERNEL_HEADERS)
        )
    )
    text = "".join(path.read_text() for path in ROOT.glob("include/lanekit/**/*.h"))
    return names | set(re.findall(r"\b(?:LK_STRICT_INDICES|LK_GEMM_THREADS)\b", text))


def command_names():
    table = "".join(path.read_text() for path in ROOT.glob("src/**/*.c"))
    instances = (ROOT / "src/ops/gemm/instances.c").read_text()
    text = lanekit("--help").stdout
    commands = re.findall(r"^(?:usage:)? +lanekit ([a-z-]+)", text, re.M)
    operations = re.findall(r"^  ([a-z][a-z0-9-]+) [A-Z]", text, re.M)
    return {
        *re.findall(r'\.name = "(--[a-z-]+)"', table),
        *re.findall(r'^    "  (--[a-z-]+)', (ROOT / "src/driver/request.c").read_text(), re.M),
        *(f"lanekit {name}" for name in commands),
        *(f"lanekit run {name}" for name in operations),
        *(f"--instance {name}" for name in re.findall(r'(?:X\(|\{")(gemm_\w+)', instances)),
    }


def build_names():
    cmake = "".join(
        path.read_text() for path in [ROOT / "CMakeLists.txt", *ROOT.glob("cmake/*.cmake")]
    )
    sources = "".join(path.read_text() for path in ROOT.glob("src/**/*.c"))
    return {
        *re.findall(r"\bLANEKIT_[A-Z_]+|lanekit::\w+|(?<=function\()lanekit_add_kernels", cmake),
        *(f"${name}" for name in re.findall(r'"(LANEKIT_[A-Z_]+)"', sources)),
        *(
            f"<{path.relative_to(ROOT / 'include')}>"
            for path in [*HEADERS, *KERNEL_HEADERS]
            if path.exists()
        ),
    }


def python_names():
    """The package's, with each function's and method's parameters."""
    folder = ROOT / "python/lanekit"
    exported = ast.literal_eval(ast.parse((folder / "__init__.py").read_text()).body[-1].value)
    names = set()
    for node in (node for path in folder.glob("*.py") for node in ast.parse(path.read_text()).body):
        if getattr(node, "name", None) not in exported:
            continue
        names.add(f"lanekit.{node.name}")
        for each in [node] if isinstance(node, ast.FunctionDef) else node.body:
            if isinstance(each, ast.FunctionDef) and not re.match("_[^_]", each.name):
                path = node.name if each is node else f"{node.name}.{each.name}"
                parameters = each.args.args + each.args.kwonlyargs
                names |= {f"lanekit.{path}({one.arg})" for one in parameters}
    return names


def is_test_knob(name):
    """A CMake variable that the manual does not offer. Those that were released stay recorded."""
    return name.startswith("LANEKIT_") and name not in (ROOT / "docs/install.md").read_text()


def promised():
    return {name for name in present() if not is_test_knob(name)}


def present():
    return c_names() | command_names() | build_names() | python_names()


def recorded():
    return set(RECORD.read_text().splitlines())


if __name__ == "__main__":
    RECORD.write_text("".join(f"{name}\n" for name in sorted(recorded() | promised())))
