# shellcheck shell=bash
# shellcheck disable=SC2154 # `root`, `bin` and `work` come from the script that sources this, after services.sh.
# A pool of made-up nodes on this machine, with real engines behind them. Call these in the folder `work`.

scheduler_options=()

start_pool() { # CORES NODE...
  local node agents=()
  mkdir -p machine/proc
  # shellcheck disable=SC2046
  printf 'cpu%s 0 0 0 10000 0 0 0 0 0 0\n' ' ' $(seq 0 $(($1 - 1))) >machine/proc/stat
  printf '%s: 16777216 kB\n' MemTotal MemFree MemAvailable >machine/proc/meminfo
  for node in "${@:2}"; do
    "$bin/blomers-agent" --listen 127.0.0.1:0 --state-dir "$node" --name "$node" --root machine --dedicated 2>"$node.log" &
    started+=($!)
    await "$node" grep -qs 'listening on ' "$node.log"
    agents+=(--agent "$(sed -n 's/.*listening on //p' "$node.log")")
  done
  start_service scheduler "${agents[@]}" "${scheduler_options[@]}"
  await "the nodes' reports" is_measured $(($1 * ($# - 1)))
}
is_measured() { [[ $("$bin/blomers" nodes --json | jq '[.nodes[].offered.cores] | add') == "$1" ]]; }

# start_engine NAME READY COMMAND...  The first process of a namespace heeds no signal but KILL.
start_engine() {
  (
    "${@:3}" &
    trap 'kill -KILL $!' TERM
    wait
  ) >"$1.log" 2>&1 &
  started+=($!)
  await "$1" grep -qs "$2" "$1.log"
}

start_sshd() { # NODE, which ssh/ssh_config then leads to
  local port
  mkdir -p ssh
  until port=$((20000 + RANDOM % 10000)) && [[ -z $(ss -Hltn "sport = $port") ]]; do :; done
  start_engine "sshd-$1" 'listening on' "$root/tests/support/engines/sshd" "$work/ssh" "$1" "$port"
}
