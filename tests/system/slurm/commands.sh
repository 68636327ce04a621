# shellcheck shell=bash
# shellcheck disable=SC2016,SC2154
# What a private Slurm cannot be compared on: accounting, warnings, our own commands and the dispatcher.
start_pool 2 n1 n2
cd home || exit

# With no dispatcher, sbatch starts one, which keeps nothing of the first job's environment.
expect 'Submitted batch job 1' env FIRST=1 sbatch --wait --wrap 'echo "$FIRST"'
expect 1 cat slurm-1.out
blomers submit -c 'echo "${FIRST-unset}" >leaked' >/dev/null 2>&1
await "a job that was not submitted by sbatch" prints unset cat leaked
expect 1 grep -c 'as process' "$work"/state/blomers/dispatchers/*.log

# Nextflow's header and its question, from a file that was saved on Windows.
printf '%s\r\n' '#!/bin/bash' '#SBATCH -J nf-ALIGN_(1)' "#SBATCH -o \"$PWD/.command.log\"" '#SBATCH --no-requeue' \
  '#SBATCH --signal B:USR2@59' '#SBATCH -t 00:01:00' '#SBATCH --mem 64M' '#SBATCH -p short' '#SBATCH --switches=1' \
  'trap "echo warned; exit 140" USR2' 'sleep 100 & wait' >.command.run
expect_message 140 '.command.run:9: --switches=1 is not supported' sbatch --wait .command.run
expect warned cat .command.log
expect '3 F' squeue --noheader -o '%i %t' -t all -p short -u "$USER"
expect 'JobID           JobName  Partition    Account  AllocCPUS      State ExitCode 
------------ ---------- ---------- ---------- ---------- ---------- -------- 
3            nf-ALIGN_+      short                     1     FAILED    140:0 
3.batch           batch                                1     FAILED    140:0 ' sacct -j 3

# Each element of an array has an ID of its own, and can be cancelled by itself.
expect 4 sbatch --parsable --array=4-9%2 --wrap 'echo $SLURM_JOB_ID; exec sleep 100'
await "two elements to start" prints $'4_[6-9%2] PD JobArrayTaskLimit\n4_4 R None\n4_5 R None' squeue -h -o '%i %t %r'
await "the first element's ID" prints 5 cat slurm-4_4.out
scancel 5 '4_[7-9]'
await "the next element" prints $'4_4|CANCELLED\n4_5|RUNNING\n4_6|RUNNING\n4_7|CANCELLED' sacct -nPX -o JobID,State -j '4_[4-7]'
expect 10 sbatch --parsable --dependency=afterok:6 --wrap true
expect '10 Dependency' squeue -h -j 10 -o '%i %r'
scancel --state=RUNNING --me
await_state 10 CANCELLED

# Hold, update, requeue and signals.
expect 11 sbatch --parsable --hold --wrap 'trap "echo got" USR1; echo "try ${SLURM_RESTART_COUNT-0}"; while :; do sleep 0.1; done'
scontrol update JobId=11 TimeLimit=2:00:00 JobName=renamed
expect 'renamed 2:00:00 JobHeldUser' squeue -h -j 11 -o '%j %l %r'
scontrol release 11
await "the released job" prints 'try 0' cat slurm-11.out
scancel --batch --signal=USR1 11
await "the signal" prints $'try 0\ngot' cat slurm-11.out
scontrol requeue 11
await "the second try" prints 'try 1' cat slurm-11.out
expect_message 1 'nothing is cancelled' scancel --interactive 11
scancel --name=renamed
await_state 11 CANCELLED

# Slurm's shortest limit is a minute, so ours is set by another way.
expect 12 sbatch --parsable --hold --wrap 'sleep 100'
blomers modify 12 --time-limit 0.2s >/dev/null
scontrol release 12
await_state 12 TIMEOUT

# Mail that the site does not send is no reason to refuse a script, whichever command is given it.
printf '%s\n' '#!/bin/sh' '#SBATCH --mail-type=END' '#SBATCH -n 4 -o %x-%j.out' 'srun echo "$1" "$SLURM_JOB_NODELIST"' >mailed.sh
expect_message 0 '--mail-type and --mail-user are ignored' sbatch --wait mailed.sh a
expect_message 0 '--mail-type and --mail-user are ignored' env PATH="${PATH#"$ours":}" blomers run mailed.sh b
expect $'a n[1-2]\nb n[1-2]' sort -u mailed.sh-13.out mailed.sh-14.out
expect_message 1 'it needs 1 node with 3 cores' sbatch -c 3 --wrap true
expect_message 0 'no node can run the job now' sbatch --gres=gpu:1 --wrap true
expect_message 0 'to start at' sbatch --test-only --wrap true

# A dispatcher that is killed comes back when the job is asked about.
expect 16 sbatch --parsable --begin=now+1 --hold --wrap true
kill -KILL "$(dispatcher_processes)"
blomers release 16 >/dev/null
await_state 16 COMPLETED
