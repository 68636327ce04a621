# shellcheck shell=bash
# shellcheck disable=SC2154
# With nothing set up, the commands keep a queue on this machine, and its dispatcher ends when it is idle.
if [[ -S /var/lib/blomers/scheduler/control.sock ]]; then
  echo "This machine has a scheduler." >&2
  exit 77
fi
sleep 300 & # "await" gives up unless something that was started lives
started+=($!)
unset BLOMERS_SERVER
export BLOMERS_DISPATCH_OPTIONS='--until-idle 1s'
cd home || exit

expect_message 0 'jobs run on this machine' sbatch --wrap 'echo first >order'
expect 2 sbatch --parsable --wait --dependency=afterok:1 --wrap 'echo second >>order'
expect $'first\nsecond' cat order
await "the dispatcher to end" flock -n "$work"/state/blomers/dispatchers/*.log true
expect $'1|COMPLETED\n2|COMPLETED' sacct -nPX -o JobID,State
expect 3 sbatch --parsable --wrap 'echo third'
await "a job that nobody waits for" prints third cat slurm-3.out
