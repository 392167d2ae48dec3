# shellcheck shell=bash
# Sourced by the other scripts: installs what a fresh Debian 12 lacks, and configures a build.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${LANEKIT_BUILD_DIR:-$root/build}
venv=$root/.venv

say() {
    echo "lanekit: $*" >&2
}

# need WHAT PACKAGE [WHAT PACKAGE...]: WHAT is a command, or the absolute path of a file.
need() {
    local missing=() sudo=()
    while (($#)); do
        [[ $1 == /* && -e $1 ]] || command -v "$1" >/dev/null || missing+=("$2")
        shift 2
    done
    ((${#missing[@]})) || return 0
    if ((EUID != 0)); then
        sudo=(sudo)
        [[ -t 0 ]] || sudo+=(--non-interactive)
    fi
    if ! command -v apt-get >/dev/null || ! "${sudo[@]}" true 2>/dev/null; then
        say "cannot install ${missing[*]} here; going on without"
        return 0
    fi
    say "installing ${missing[*]}"
    local apt=("${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -y --no-install-recommends)
    "${apt[@]}" update >/dev/null || true
    "${apt[@]}" install "${missing[@]}" >/dev/null && return 0
    for package in "${missing[@]}"; do
        "${apt[@]}" install "$package" >/dev/null || say "cannot install $package; going on without"
    done
}

# clang-22 brings libllvm22, whose disassembler the sim: devices load.
need_build_tools() {
    local hip=/usr/include/hip/hip_runtime_api.h
    [[ -e ${ROCM_PATH:-/opt/rocm}/include/hip/hip_runtime_api.h ]] && hip=/
    need cc gcc /usr/include/stdio.h libc6-dev cmake cmake ninja ninja-build objcopy binutils \
        clang-22 clang-22 ld.lld-22 lld-22 "$hip" libamdhip64-dev
}

# need_packages FOLDER REQUIREMENTS: a Python environment there, with what the file lists.
need_packages() {
    cmp -s "$2" "$1/requirements.txt" && return 0
    python3 -c 'import ensurepip' 2>/dev/null || need /nonexistent python3-venv
    say "installing Python packages into $1"
    if python3 -m venv "$1" && "$1/bin/pip" install --quiet --disable-pip-version-check --requirement "$2"; then
        cp "$2" "$1/requirements.txt"
    else
        say "cannot install the Python packages; going on without"
    fi
}

need_python() {
    need_packages "$venv" "$root/scripts/requirements.txt"
}

# What the Python package's native module needs.
need_python_headers() {
    need g++ g++ python3-config python3-dev
}

# Triton is large, and only compiles kernels to compare with, so it has an environment of its own.
need_triton() {
    need_packages "$venv/triton" "$root/scripts/requirements-triton.txt"
}

# ROCm 6.3's runtime library, for the tests to load beside Debian's 5.2.
need_rocm_runtime() {
    [[ -e $root/.rocm/lib/libamdhip64.so.6 ]] && return 0
    if ! command -v micromamba >/dev/null; then
        say "no micromamba to install ROCm 6.3's runtime with; going on without"
        return 0
    fi
    say "installing ROCm 6.3's runtime into $root/.rocm"
    micromamba create --yes --quiet --prefix "$root/.rocm" --channel conda-forge hip-runtime-amd=6.3.3 >/dev/null ||
        say "cannot install it; going on without"
}

# The architectures of this machine's GPUs, one a line, from the kernel's and the driver's own lists.
machine_targets() {
    local version
    sed -n 's/^gfx_target_version //p' /sys/class/kfd/kfd/topology/nodes/*/properties 2>/dev/null |
        while read -r version; do
            printf 'gfx%d%x%x\n' $((version / 10000)) $((version / 100 % 100)) $((version % 100))
        done
    nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | sed 's/^/sm_/; s/\.//'
}

# The architectures that lanekit knows among the words of standard input, joined by commas.
known_targets() {
    tr '[:upper:]' '[:lower:]' | grep -oE '[a-z0-9_]+(-[0-9])?(-generic)?' | grep -xFf <(
        sed -nE 's/^ +X\((\w+),.*/\1/p; s/^#define LKI_BUILD_[^"]*"([^"]*)".*/\1/p' "$root/include/lanekit/target/targets.h"
    ) | sort -u | paste -sd,
}

cached() {
    sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt" 2>/dev/null || true
}

# configure TARGETS [CMAKE OPTIONS...]
configure() {
    local generator=() log
    [[ ! -e $build/CMakeCache.txt ]] && command -v ninja >/dev/null && generator=(-G Ninja)
    if ! log=$(cmake -S "$root" -B "$build" "${generator[@]}" "-DLANEKIT_TARGETS=$1" "${@:2}" 2>&1); then
        echo "$log" >&2
        return 2
    fi
    sed -n 's/^-- \(lanekit:\)/\1/p' <<<"$log" >&2
}

# sanitized_build address|thread TARGET...: builds host code with that sanitizer, beside a finished
# build whose kernels it takes, and makes that the build.
sanitized_build() {
    local flags=-fsanitize=thread targets kernels=$build
    [[ $1 == address ]] && flags="-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all"
    targets=$(cached LANEKIT_TARGETS)
    build=$build/sanitize-$1
    configure "$targets" -DLANEKIT_TESTS=ON "-DLANEKIT_KERNELS_FROM=$kernels" -DCMAKE_BUILD_TYPE=None \
        -DCMAKE_C_COMPILER=clang-22 "-DCMAKE_C_FLAGS=-O1 -g1 $flags" "-DLANEKIT_PYTHON=$venv/bin/python" &&
        cmake --build "$build" --parallel "$(nproc)" --target "${@:2}" >&2
}
