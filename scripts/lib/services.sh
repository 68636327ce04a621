# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # `bin` comes from the script that sources this, and `address` goes to it.
# Services that last as long as the sourcing script, with their state in the scratch folder `work`.

work=$(mktemp -d)
started=()

stop_started() {
  local index
  for ((index = ${#started[@]} - 1; index >= 0; --index)); do
    kill "${started[index]}" 2>/dev/null || true
    wait "${started[index]}" || true
  done
  rm -rf "$work"
}
trap stop_started EXIT
trap 'exit 130' INT TERM

# await WHAT COMMAND... repeats the command until it succeeds, for a minute at most.
await() {
  local give_up=$((SECONDS + 60))
  until "${@:2}"; do
    if ((SECONDS > give_up)) || ! kill -0 "${started[@]}" 2>/dev/null; then
      echo "Gave up waiting for $1. The logs:" >&2
      tail -n 20 "$work"/*.log >&2
      exit 1
    fi
    sleep 0.1
  done
}

# start_service agent|scheduler OPTION... sets `address` to where it listens, on a port that is free.
start_service() {
  local log=$work/$1.log
  "$bin/blomers-$1" --listen 127.0.0.1:0 --state-dir "$work/$1" "${@:2}" 2>"$log" &
  started+=($!)
  await "the $1 to start" grep -qs 'listening on ' "$log"
  address=$(sed -n 's/.*listening on //p' "$log" | head -n 1)
}
