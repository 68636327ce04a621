# shellcheck shell=bash
# shellcheck disable=SC2016,SC2034,SC2154
# srun: outside a job, as steps that share a job, and on another node through a real sshd.
echo '<pool><node name="n1"><resource name="gpu" amount="2"/></node></pool>' >pool.xml
scheduler_options=(--pool "$work/pool.xml")
start_pool 2 n1 n2
start_sshd n2
cd home || exit

expect $'0: piped\n1: piped' bash -c 'set -o pipefail; echo piped | srun -n2 --label cat | sort'
expect_message 7 'task 0: Exited with exit code 7' srun sh -c 'exit 7'
expect_message 5 'task 1: Terminated' bash -c 'srun -n2 -K sh -c "[ \$SLURM_PROCID = 1 ] || exit 1; exec sleep 100" || exit 5'

# Five steps take turns on two cores, and no two hold the same GPU.
cat >turns.sh <<'END'
#!/bin/bash
#SBATCH -n 2 --gres=gpu:2 -o turns.out
for _ in 1 2 3 4 5; do
  srun -n1 --gres=gpu:1 sh -c 'flock -n "gpu$CUDA_VISIBLE_DEVICES" sleep 0.2 && echo "$SLURM_STEP_ID"' &
done
wait
END
sbatch --quiet --wait turns.sh
expect $'0\n1\n2\n3\n4' sort turns.out
expect 'gpu0 gpu1' echo gpu*

# Without the scheduler to say that n2 is this machine, srun takes ssh.
mkdir bin
printf '#!/bin/sh\nexec %s -F %s "$@"\n' "$(command -v ssh)" "$work/ssh/ssh_config" >bin/ssh
chmod +x bin/ssh
cat >remote.sh <<'END'
#!/bin/bash
#SBATCH -N 2 -t 1 --signal=USR1@56 -o remote.out
export BLOMERS_SERVER=$PWD/none.sock PATH=$PWD/bin:$PATH CARRIED=$'it\'s\nhere'
echo input | srun -w n2 sh -c 'echo "$SLURMD_NODENAME ${SSH_CONNECTION:+ssh} $CARRIED $(cat) ${PWD##*/}"'
srun sh -c 'trap "echo warned; exit" USR1; while :; do sleep 0.1; done'
srun -w n2 flock held sh -c ': >begun; exec sleep 100'
END
job=$(SSH_CONNECTION='' sbatch --parsable remote.sh)
await "the last step" test -e begun
expect $'n2 ssh it\'s\nhere input home\nwarned\nwarned' cat remote.out
scancel "$job"
await "the task on n2 to end with its job" flock -n held true
