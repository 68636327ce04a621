# shellcheck shell=bash
# Plays a release's agent, dispatcher or scheduler from its recorded messages, on standard input and output.
# Each takes the release's folder, and refuses the methods and params that the release did not know.

# refusal RELEASE_FOLDER SERVICE REQUEST prints the error that the release would have answered, or nothing.
refusal() {
  jq -c --rawfile methods "$1/methods.txt" --arg service "$2" '
    .method as $method | [$methods / "\n" | .[] / " " | select(.[0] == $service and .[2] == $method)][0] as $known |
    if $known == null then {code: -32601, message: "no such method"}
    elif (.params // {} | keys) - $known[3:] != [] then {code: -32602, message: "unknown member"}
    else empty end | {jsonrpc: "2.0", id: $request.id, error: .}' --argjson request "$3" <<<"$3"
}

# reply REQUEST RESULT
reply() {
  jq -c --argjson result "$2" 'select(.id) | {jsonrpc, id, result: $result}' <<<"$1"
}

play_agent() {
  local recorded=$1/agent_to_scheduler.jsonl line
  while read -r line; do
    if refusal "$1" n1 "$line" | grep .; then continue; fi
    case $(jq -r .method <<<"$line") in
      subscribe)
        reply "$line" "$(jq -c 'select(.id == 1).result' "$recorded")"
        jq -c 'select(.method == "report")' "$recorded"
        while jq -c 'select(.method == "heartbeat")' "$recorded"; do sleep 1; done &
        ;;
      history) reply "$line" "$(jq -c 'select(.id == 2).result' "$recorded")" ;;
    esac
  done
}

# It reports each order as done, and keeps it in the file "orders".
play_dispatcher() {
  local recorded=$1/dispatcher_to_scheduler.jsonl line
  head -n 2 "$recorded"
  while read -r line; do
    jq -c '.params.orders[]?' <<<"$line" | tee -a orders |
      jq -c --argjson report "$(tail -n 1 "$recorded")" \
        '"\(.folder)/\(.attempt)" as $stem | $report | .params.reports[0].attempt = $stem'
  done
}

# It orders one task, and keeps what it is told in the file "reports".
play_scheduler() {
  local recorded=$1/scheduler_to_dispatcher.jsonl line
  while read -r line; do
    if refusal "$1" lyon "$line" | grep .; then continue; fi
    case $(jq -r .method <<<"$line") in
      service.info) reply "$line" '{"version": "0.1.0"}' ;;
      dispatch.attach)
        reply "$line" "$(jq -c 'select(.id == 1).result' "$recorded")"
        jq -c 'select(.params.orders)' "$recorded"
        ;;
      dispatch.report)
        jq -c '.params.reports[]' <<<"$line" >>reports
        reply "$line" '{}'
        ;;
      *) reply "$line" '{}' ;;
    esac
  done
}

# connect PLAYER RELEASE_FOLDER NC_ARGUMENT... runs a player in the background, at one end of a socket.
connect() {
  mkfifo "$1.pipe"
  # shellcheck disable=SC2094 # the pipe closes the loop
  { nc "${@:3}" <"$1.pipe" | "$1" "$2" >"$1.pipe"; } 2>"logs/$1" &
}
