# shellcheck shell=bash
# shellcheck disable=SC2016,SC2154
# With our commands first in the PATH, the Slurm engine still submits to the real Slurm.
start_pool 2 n1
mkdir slurm
PATH=${PATH#"$ours":} start_engine slurm 'is ready' "$root/tests/support/engines/slurm" "$work/slurm" 1 2 plain
printf '%s\n' '#!/bin/sh' '#SBATCH --array=7 -o out' 'srun echo "$SLURM_CLUSTER_NAME $SLURM_ARRAY_TASK_ID"' >script.sh
slurm/enter timeout 100 blomers run --engine slurm script.sh >/dev/null
expect 'blomers 7' cat out
expect 1 sacct -nPX -o JobIDRaw
expect 1 slurm/enter env PATH="${PATH#"$ours":}" squeue --noheader --states=all --format=%i
