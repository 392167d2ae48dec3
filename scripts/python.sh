# shellcheck shell=bash
# Sourced by the scripts that python/lanekit_perf stands behind.
# shellcheck source=scripts/setup.sh
source "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

# run_python ARGS...: in $LANEKIT_PYTHON if that is set, else in an environment that it sets up.
run_python() {
    if [[ -z ${LANEKIT_PYTHON:-} ]] && ! cmp -s "$root/scripts/requirements.txt" "$venv/requirements.txt"; then
        mkdir -p "$venv"
        (
            flock 9 # shards may start together
            need python3 python3
            need_python
        ) 9>"$venv/.lock"
        cmp -s "$root/scripts/requirements.txt" "$venv/requirements.txt" || {
            say "this needs Python 3.11 or later, with scripts/requirements.txt; name one in LANEKIT_PYTHON"
            exit 2
        }
    fi
    # -P keeps the user's own files from standing in for modules.
    PYTHONPATH=$root/python exec "${LANEKIT_PYTHON:-$venv/bin/python}" -P -X utf8 "$@"
}
