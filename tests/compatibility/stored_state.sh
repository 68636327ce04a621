# shellcheck shell=bash
# Opens the state that pool.sh left, and lists all that it holds, a value a line.

# restore_state RELEASE_FOLDER also turns the clock back to when the state was stored, so that nothing has expired.
restore_state() {
  tar -xzf "$1/state.tar.gz"
  LD_PRELOAD=$(echo /usr/lib/*/faketime/libfaketimeMT.so.1)
  printf -v FAKETIME %+d $(($(<state/time) - $(date +%s)))
  export LD_PRELOAD FAKETIME FAKETIME_DONT_FAKE_MONOTONIC=1 FAKETIME_FORCE_MONOTONIC_FIX=0 NO_FAKE_STAT=1
}

# values TITLE FILTER reads JSON. Wording for people is left out, since it may change.
values() {
  jq -r --arg title "$1" "$2"' | paths(type | . != "object" and . != "array") as $path |
    select($path[-1] | IN("summary", "message", "text") | not) |
    "\($title) \($path | join(".")) \(getpath($path) | tojson)"'
}

list_stored_jobs() {
  local site id
  for site in lyon girona; do
    for id in $(call "$site" jobs.list | jq '.jobs[].id'); do
      call "$site" jobs.get "{\"job\": $id}" | values "$site job $id" \
        'del(.expected_end, .cautious_end, .late, .unplaced, (.runs[]? | select(.state == "running") | .end))'
    done
    call "$site" sites.list | values "$site sites" '{self, work, promises}'
  done
  blomers logs learned 2>&1 | sed 's/^/log /'
  blomers logs failed 2>&1 | grep broken | sed 's/^/log /'
  # shellcheck disable=SC2016 # the same command as in the job "learned"
  call lyon plan.preview '{"jobs": [{"name": "again", "tasks": [{"name": "t", "estimate": "1h",
    "command": "sleep 0.2; echo \"copy $BLOMERS_INDEX\""}]}], "generations": 1}' |
    values 'learned run time' '{under_a_minute: (.placements[] | select(.job == "again") | .end - .start < 60)}'
}

list_stored_state() {
  local until
  until=$(<state/time)
  make_machines
  start_n1
  start_girona
  start_lyon
  start_n2
  await node_is_offered n1
  await holds '.state == "attached"' n2 pool.status
  await holds '.nodes[0].status == "drained"' lyon nodes.list '{"name": "n2"}'
  await job_is delegated '.running == 1'

  list_stored_jobs
  call lyon nodes.list | values nodes '.nodes | map({(.name): {id, site, status}}) | add'
  call lyon service.info | values service '{authority}'
  call lyon grants.list | values grants .
  call lyon audit.list | values audit .entries
  call lyon alerts.list | values alerts .
  request auth "{\"token\": \"$(<state/ada.token)\"}" | nc -N 127.0.0.1 7471 | values token '.result | {user, role}'
  call n1 settings.get | values 'agent settings' 'del(.help)'
  call n1 history "{\"series\": [\"cpu.used\", \"storage.used:/\"], \"from\": $((until - 600)), \"to\": $((until - 2)),
    \"resolution\": 1}" | values history .series
}
