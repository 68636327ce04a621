# shellcheck shell=bash
# A site that has one of everything that can be stored, and a second site to which it delegates.
# shellcheck disable=SC2016 # a task's own shell expands its command

make_machines() {
  local name
  for name in n1 n2; do make_machine "/srv/$name" 4 16 100 5; done
  make_machine /srv/g1 16 64 100 5
  run_machines 600 &
}

start_n1() {
  start_service agent n1 7470 --config /srv/state/n1.toml
}

start_n2() {
  start_service agent n2 7472 --name n2 --root /srv/n2 --interval 0.5s
}

start_lyon() {
  start_service scheduler lyon 7471 --config /srv/state/lyon.toml
}

start_girona() {
  start_service agent g1 7480 --name g1 --root /srv/g1 --interval 0.5s
  start_service scheduler girona 7481 --site girona --agent 127.0.0.1:7480 --threads 1
}

write_settings() {
  cat >state/n1.toml <<'END'
name = "n1"
site = "rack-1"
root = "/srv/n1"
agentx = "/srv/agentx"
polling.interval = "0.5s"
reports.samples = 4
history.flush = "1s"
statsd = {listen = "127.0.0.1:8125", interval = "0.5s"}
END
  cat >state/pool.xml <<'END'
<pool>
  <node name="n1" speed="2"><resource name="gpu" amount="1"/></node>
</pool>
END
  cat >state/lyon.toml <<'END'
site = "lyon"
agents = ["127.0.0.1:7470"]
pool = "pool.xml"
planner.threads = 1
community = {peers = ["/srv/state/girona/control.sock"], beat = "2s"}
alerts = {interval = "0.5s", group_wait = "0s"}

[[threshold]]
name = "little-disk"
metric = "storage.available"
below = "500GiB"
for = "0s"
nodes = "n1"
END
}

# submit NAME JOB_ATTRIBUTES TASKS
submit() {
  blomers submit - <<<"<jobs><job name=\"$1\" $2>$3</job></jobs>" >/dev/null
}

start_pool() {
  write_settings
  make_machines
  start_n1
  start_n2
  start_girona
  start_lyon
  await node_is_offered n1
  await node_is_offered g1 girona
  blomers-agent --state-dir /srv/state/n2 --join 127.0.0.1:7471 \
    "$(call lyon invitations.create | jq -r .invitation)" >/dev/null
  await node_is_offered n2
  blomers nodes drain n2 >/dev/null
  blomers configure --agent state/n1/control.sock storage.threshold=90% >/dev/null
  call lyon tokens.create '{"user": "ada", "role": "submitter"}' | jq -r .token >state/ada.token
  blomers silence n2 --for 10h --reason 'new disk' >/dev/null
  await holds '.alerts[0].state == "firing"' lyon alerts.list
}

# Leaves a job in every state. The tasks of "flight" run until a file of their name is in work/.
fill_queue() {
  local hold='echo "began $BLOMERS_TASK" | tee -a marks; until [ -e "$BLOMERS_TASK" ]; do sleep 0.1; done'
  cd work || exit
  start dispatcher blomers dispatch --engine local --spool /srv/state/spool
  submit learned '' '<task name="t" count="6" estimate="1h"><command>sleep 0.2; echo "copy $BLOMERS_INDEX"</command></task>'
  await job_is learned '.state == "done"'
  submit failed '' '<task name="a"><command>echo broken 1>&amp;2; exit 3</command></task><task name="b" after="a"/>'
  await job_is failed '.state == "failed"'
  submit cancelled 'start="+1h"' '<task name="t" estimate="1m"/>'
  submit held 'start="+1h"' '<task name="t" estimate="1m"/>'
  blomers cancel cancelled >/dev/null
  blomers hold held >/dev/null
  submit flight '' "<task name=\"early\"><command>$hold</command></task><task name=\"late\"><command>$hold</command></task>"
  submit reserved '' '<task name="t" estimate="20h"><needs resource="gpu" amount="1"/></task>'
  submit promised 'class="guaranteed" start="+2h" deadline="+9h"' '<task name="a" estimate="1m"/><task name="b" after="a" estimate="1m"/>'
  submit oversized 'stay="true" deadline="+9h"' '<task name="t" cores="64"/>'
  submit delegated '' '<task name="t" cores="12" estimate="20h"/>'
  BLOMERS_SERVER=127.0.0.1:7471 BLOMERS_TOKEN=$(</srv/state/ada.token) submit "Ada's café" 'start="+1h" priority="3"' \
    '<task name="t" count="3" estimate="5m" memory="1GiB"><command>true</command></task>'
  await job_is flight '[.attempts[].started | numbers] | length == 2'
  await job_is reserved '.state == "running"'
  await job_is delegated '.state == "delegated" and .running == 1'
  cd .. || exit
}
