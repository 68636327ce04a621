# shellcheck shell=bash
# shellcheck disable=SC2154
# The same scripts leave the same files and states on a real Slurm and on blomers.
start_pool 4 n1 n2
mkdir slurm on-slurm on-blomers
PATH=${PATH#"$ours":} start_engine slurm 'is ready' "$root/tests/support/engines/slurm" "$work/slurm" 2 4 plain
PATH=${PATH#"$ours":} slurm/enter env --chdir=on-slurm timeout 200 "$here/scripts_for_both" >on-slurm/printed &
on_slurm=$!
env --chdir=on-blomers timeout 200 "$here/scripts_for_both" >on-blomers/printed
wait "$on_slurm"
expect 'SLURM_ARRAY_TASK_ID=7' grep TASK_ID on-blomers/array-007-%.out
# On a busy machine, Slurm may say that a step had to wait for the one before it.
sed -i -E '/^srun: (Job .* step creation temporarily disabled|Step created for job)/d' on-slurm/*.out
diff --recursive --unified=1 on-slurm on-blomers
