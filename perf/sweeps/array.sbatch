#!/usr/bin/env bash
# One sweep as a Slurm array, with a shard and a GPU for each task. From the root of the checkout:
#
#     sbatch --array=1-8 perf/sweeps/array.sbatch SPEC.toml DIR [more options of scripts/sweep]
#
# Every node must see the checkout and DIR. A task that is requeued or submitted again goes on from
# where it stopped.
#SBATCH --job-name=lanekit-sweep
#SBATCH --array=1-8
#SBATCH --gres=gpu:1
#SBATCH --cpus-per-task=4
#SBATCH --mem=16G
#SBATCH --time=02:00:00
#SBATCH --requeue
set -euo pipefail

if (($# < 2)) || [[ -z ${SLURM_ARRAY_TASK_ID:-} || ! -x scripts/sweep ]]; then
    echo "usage, from the root of the checkout: sbatch perf/sweeps/array.sbatch SPEC.toml DIR" >&2
    exit 2
fi
shards=$SLURM_ARRAY_TASK_COUNT first=${SLURM_ARRAY_TASK_MIN:?}
if ((SLURM_ARRAY_TASK_MAX - first + 1 != shards)); then
    echo "lanekit: the array has gaps; submit a whole range, and finished cases are skipped" >&2
    exit 2
fi

# Slurm shows each task only its own GPU. It is named, so that a node without one fails and does not
# fall back on the emulator.
device=hip:0
[[ -e /dev/nvidiactl ]] && device=cuda:0
exec scripts/sweep "$1" -o "$2" --device "${LANEKIT_DEVICE:-$device}" \
    --shard "$((SLURM_ARRAY_TASK_ID - first + 1))/$shards" "${@:3}"
