# shellcheck shell=bash
# A machine of its own, in namespaces: stored state holds paths, ports, the host's name and the boot's ID,
# so they must be the same when a release is recorded and when it is checked.

# enter_sandbox PROGRAM_FOLDER ARGUMENT... starts the calling script again, inside, in the folder /srv.
enter_sandbox() {
  if [[ -z ${IN_SANDBOX:-} ]]; then
    IN_SANDBOX=1 exec unshare --map-root-user --mount --uts --net --pid --fork --kill-child --mount-proc "$0" "$@"
  fi
  PATH=$(realpath "$1"):$PATH:/usr/sbin
  ip link set lo up
  hostname head
  mount -t tmpfs none /srv
  cd /srv || exit
  echo 00000000-0000-4000-8000-000000000000 >boot_id
  mount --bind boot_id /proc/sys/kernel/random/boot_id
  mkdir -p logs state work
  export HOME=/srv/home XDG_CONFIG_HOME=/srv/state/user XDG_STATE_HOME=/srv/state/user LC_ALL=C TZ=UTC
  export BLOMERS_SERVER=/srv/state/lyon/control.sock BLOMERS_TOKEN=
  trap 'fail "line $LINENO of ${BASH_SOURCE[0]##*/}: $BASH_COMMAND"' ERR
}

fail() {
  echo "FAILED: $*" >&2
  tail -n 15 /srv/logs/* >&2
  exit 1
}

# await COMMAND... repeats it until it succeeds, for a minute at most.
await() {
  local give_up=$((SECONDS + 60))
  until "$@" &>/srv/logs/awaited; do
    ((SECONDS < give_up)) || fail "gave up waiting for: $*"
    sleep 0.2
  done
}

declare -A process_of

# start NAME COMMAND... runs it in the background.
start() {
  "${@:2}" &>"/srv/logs/$1" &
  process_of[$1]=$!
}

# stop NAME...
stop() {
  local name
  for name; do
    kill "${process_of[$name]}"
    wait "${process_of[$name]}" || true
  done
}

# start_service agent|scheduler NAME PORT OPTION...
start_service() {
  start "$2" "blomers-$1" --listen "127.0.0.1:$3" --state-dir "/srv/state/$2" "${@:4}"
  await grep 'listening on' "/srv/logs/$2"
}

# request METHOD [PARAMS]
request() {
  printf '{"jsonrpc":"2.0","id":1,"method":"%s","params":%s}\n' "$1" "$(tr -d '\n' <<<"${2:-"{}"}")"
}

# call SERVICE METHOD [PARAMS] prints the result, and fails on an error.
call() {
  request "${@:2}" | nc -NU "/srv/state/$1/control.sock" | head -n 1 |
    jq -ec 'if .error then .error.message | halt_error(1) else .result // {} end'
}

# holds FILTER SERVICE METHOD [PARAMS]
holds() {
  call "${@:2}" | jq -e "$1"
}

# job_is JOB FILTER
job_is() {
  holds "$2" lyon jobs.get "{\"job\": \"$1\"}"
}

# node_is_offered NODE [SCHEDULER]
node_is_offered() {
  holds '.nodes[0] | .offered.disk_bytes and .software.packages' "${2:-lyon}" nodes.list "{\"name\": \"$1\"}"
}

# is_within RELEASED PRESENT fails with the lines that only the first file has.
is_within() {
  local released
  released=$(sort -u "$1")
  [[ -n $released ]] || fail "nothing was recorded"
  if comm -23 - <(sort -u "$2") <<<"$released" | grep .; then fail "the release had the lines above"; fi
}
