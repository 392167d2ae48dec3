"""Builds HIP programs that know nothing of lanekit, and runs them under `lanekit exec`."""

import re

import pytest
from project import BUILD, ROOT, lanekit, run, tool

SOURCES = ROOT / "tests/exec"
# Triton's wheel holds HIP 7.1's headers and device library.
HIP_7 = next(ROOT.glob(".venv/triton/lib/*/site-packages/triton/backends/amd"), None)
# No registry has HIP 6's headers or HIP 7's library. What these programs use is alike in both.
RUNTIMES = {6: ROOT / ".rocm/lib", 7: BUILD / "exec"}


def cases_of(name):
    return re.findall(r"^CASE\((\w+)\)", (SOURCES / f"{name}.hip").read_text(), re.M)


def hipcc(*arguments):
    """Debian's, of HIP 5.2."""
    run(tool("hipcc"), "-std=c++17", "-O2", "-g", "--offload-arch=gfx90a", *arguments)


def library_settings(folder, arch):
    """The bitcode by which ROCm tells its device library of the target."""
    major, minor, stepping = re.fullmatch(r"gfx(\d+)(.)(.)", arch).groups()
    is_wide = major == "9"
    values = {
        "ABI_version": "i32 500",
        "ISA_version": f"i32 {1000 * int(major) + 100 * int(minor) + int(stepping, 16)}",
        "wavefrontsize64": f"i8 {int(is_wide)}",
        "wavefrontsize_log2": f"i32 {5 + is_wide}",
        "correctly_rounded_sqrt32": "i8 1",
        "finite_only_opt": "i8 0",
        "unsafe_math_opt": "i8 0",
    }
    text = 'target triple = "amdgcn-amd-amdhsa"\n' + "".join(
        f"@__oclc_{name} = linkonce_odr hidden addrspace(4) constant {value}\n"
        for name, value in values.items()
    )
    run(tool("llvm-as-22"), "-o", folder / "settings.bc", input=text)
    return folder / "settings.bc"


def clang_with_hip_7(arch, source, output, *options):
    if not HIP_7:
        pytest.skip("no headers of HIP 7")
    libraries = HIP_7 / "lib/ocml.bc", HIP_7 / "lib/ockl.bc", library_settings(output.parent, arch)
    run(
        *(
            tool("clang++-22"),
            "-std=c++17",
            "-O2",
            "-g",
            "-c",
            "-xhip",
            source,
            "-o",
            output,
            *options,
        ),
        *(f"--offload-arch={arch}", "-mcode-object-version=5", "--offload-compress"),
        f"--rocm-path={HIP_7}",
        "--hip-version=7.1.0",
        f"-isystem{HIP_7}/include",
        *(f"--hip-device-lib-path={library.parent}" for library in libraries),
        *(f"--hip-device-lib={library.name}" for library in libraries),
    )


class Programs:
    """Builds each program of tests/exec when it is first asked for."""

    def __init__(self, folders):
        self.folders, self.built = folders, {}

    def object_of(self, name, arch, *options):
        if (name, arch) not in self.built:
            path = self.folders.mktemp(arch) / f"{name}.o"
            clang_with_hip_7(arch, SOURCES / f"{name}.hip", path, *options)
            self.built[name, arch] = path
        return self.built[name, arch]

    def program(self, name, version, arch):
        if (name, version, arch) in self.built:
            return self.built[name, version, arch]
        path = self.folders.mktemp(f"hip{version}") / name
        if version == 5:
            hipcc(SOURCES / f"{name}.hip", "-o", path)
        else:
            folder, library = RUNTIMES[version], f"libamdhip64.so.{version}"
            if not (folder / library).exists():
                pytest.skip(f"no runtime of HIP {version}")
            # An RPATH outranks LD_LIBRARY_PATH, and the stand-in must win even so.
            link = f"-L{folder}", f"-l:{library}", f"-Wl,--disable-new-dtags,-rpath,{folder}"
            run(tool("clang++-22"), self.object_of(name, arch), *link, "-o", path)
        self.built[name, version, arch] = path
        return path

    def module(self, version, arch):
        if version > 5:
            return self.object_of("module", arch, "--offload-device-only")
        path = self.folders.mktemp("hip5") / "module.co"
        hipcc("--genco", SOURCES / "module.hip", "-o", path)
        return path


def under_exec(*command, arch="gfx90a", check=True, **options):
    flags = f"--device=sim:{arch}", *["--check"] * check
    return lanekit("exec", *flags, "--", *command, **options)
