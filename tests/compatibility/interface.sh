# shellcheck shell=bash
# Lists what programs can rely on, a fact a line: flags, settings, methods, JSON fields, metrics and OIDs.
# Needs the pool of pool.sh, with its queue filled.

# list_flags PROGRAM [COMMAND...] goes on through the subcommands.
list_flags() {
  local help command
  help=$("$@" --help)
  awk -v command="$*" '/^  -/ {
    sub(/^  /, ""); sub(/  .*/, ""); count = split($1, flags, ",")
    for (i = 1; i <= count; ++i) print "flag", command, flags[i], ($2 ~ /^[A-Z]+([^a-z]|$)/ ? "VALUE" : "")
  }' <<<"$help"
  for command in $("$1" --complete "${@:2}" '' | awk '!/^-/ { print $1 }'); do list_flags "$@" "$command"; done
}

# list_settings RELEASE_FOLDER; a key counts if the program takes the release's own example of it.
list_settings() {
  local service
  mkdir settings
  echo secret >settings/filer.community
  echo 'a long phrase' | tee settings/trap-auth >settings/trap-privacy
  cp state/pool.xml settings
  for service in agent scheduler; do
    cp "$1/$service.toml" settings
    "blomers-$service" --config "settings/$service.toml" --check-config >/dev/null
    awk -v service="$service" '/^\[/ { table = $1 } / = / { print "setting", service, table, $1 }' "$1/$service.toml"
  done
}

# list_methods RELEASE_FOLDER. Each call has the unknown param "~", so it is refused and changes nothing.
# That name sorts last, so the error names it only if the other param is known.
list_methods() {
  local service port method params param
  while read -r service port method params; do
    for param in '' $params; do
      request "$method" "{${param:+\"$param\": 0, }\"~\": 0}" | nc -NU "state/$service/control.sock" |
        grep -qF '\"~\"' && echo "method $service $method $param"
    done
    request "$method" '{"~": 0}' | nc -N 127.0.0.1 "$port" | grep -qF '\"~\"' && echo "method $service $method for anyone"
  done <"$1/methods.txt"
  true
}

# fields TITLE reads JSON, and prints the path and the type of each value.
fields() {
  jq -r --arg title "$1" 'paths(type | . != "object" and . != "array" and . != "null") as $path |
    "field \($title) \($path | map(if type == "number" then "[]" else "." + . end) | add) \(getpath($path) | type)"'
}

# answer SERVICE METHOD [PARAMS]
answer() {
  call "$@" | fields "$1 $2"
}

# output COMMAND ARGUMENT...; status 3 means a plan with an unplaced task.
output() {
  { blomers "$@" --json 2>logs/command || (($? == 3)); } | fields "blomers $1"
}

list_agent_fields() {
  local method
  blomers configure --agent state/n1/control.sock --json memory.threshold=1% | fields 'blomers configure'
  await holds '.events[0]' n1 events
  for method in nodes.list snapshot statistics series.list events forecast settings.get pool.status; do
    answer n1 "$method"
  done
  await sh -c 'printf "wait:5|ms" | nc -u -w 0 127.0.0.1 8125; blomers report n1 --json | tee timer.json | grep -q "\"kind\""'
  fields 'blomers report' <timer.json | grep statsd
  answer n1 history '{"series": ["cpu.used"]}'
  answer n2 pool.status
  call n1 series.list | jq -r '.series[] | select(.resource != "statsd") | "series \(.name) \(.unit)"'
  blomers-agent --once --json --root n1 | fields 'blomers-agent --once'
}

list_scheduler_fields() {
  local method job
  await holds '.sites | length == 2 and all(.neighbours[0])' lyon sites.list
  for method in service.info nodes.list jobs.list schedule.get schedule.status schedule.past alerts.list alerts.test \
    grants.list audit.list invitations.create sites.list sites.glue sites.searches sites.invite; do
    answer lyon "$method"
  done
  for job in learned failed flight reserved promised oversized delegated "Ada's café"; do
    answer lyon jobs.get "{\"job\": \"$job\"}"
    answer lyon jobs.explain "{\"job\": \"$job\"}"
  done
  answer girona sites.list
  answer lyon sites.find '{"cores": 2}'
  answer lyon nodes.call '{"node": "n2", "method": "snapshot"}'
  answer lyon tokens.create '{"user": "bo", "role": "reader", "lifetime": 600}'
  answer lyon alerts.silence '{"subject": "n*", "seconds": 60, "rule": "disk-full", "reason": "x"}'
  answer lyon alerts.unsilence '{"id": 2}'
  job='"jobs": [{"name": "x", "start": "+1h", "tasks": [{"name": "t", "estimate": "5m"}]}]'
  answer lyon plan.preview "{$job, \"generations\": 1}"
  answer lyon jobs.submit "{$job}"
  for method in hold release cancel retry; do answer lyon "jobs.$method" '{"job": "x"}'; done
  answer lyon jobs.wait '{"jobs": [1]}'
}

# list_command_fields RELEASE_FOLDER
list_command_fields() {
  local command file
  for command in nodes jobs schedule alerts sites find tokens audit invite; do output "$command"; done
  output report n1
  output forecast n1
  output explain oversized
  output logs learned
  output wait learned
  output backup /srv/backup
  output run -c 'echo hello' --engine local --spool /srv/spool
  output simulate --tasks 20 --nodes 3 --effort 1
  output load --cpu 1% --duration 0.2s
  seq -f '%.0f,1' 1800000000 300 1800030000 >series.csv
  output forecast series.csv
  { blomers doctor --json || true; } | fields 'blomers doctor'
  tar -xzf "$1/examples.tar.gz"
  for file in examples/*.{xml,json} examples/foreign/*; do
    [[ $file == examples/pool.* ]] || output plan "$file" --pool examples/pool.xml --generations 1 --threads 1
  done
}

# list_metrics SERVICE PORT
list_metrics() {
  curl -sSf --noproxy '*' "http://127.0.0.1:$2/metrics" |
    sed -E "/^# HELP/d; s/^# TYPE /type /; /^type /!s/ [^ ]+\$//; s/id=\"[^\"]*\"/id/; s/^/metric $1 /"
}

# What a manager gets from a real snmpd, and the numbers and syntaxes that the MIB gives its names.
# list_oids MIB_FILE
list_oids() {
  local root=1.3.6.1.4.1.8072.9999.9999
  printf '%s\n' 'agentaddress udp:127.0.0.1:1161' 'master agentx' 'agentXSocket unix:/srv/agentx' \
    'rocommunity test 127.0.0.1' >snmpd.conf
  export MIBS='' SNMP_PERSISTENT_DIR=/srv/snmp SNMPCONFPATH=/srv
  start snmpd snmpd -f -Lo -I -smux
  await sh -c "snmpwalk -v2c -c test 127.0.0.1:1161 $root | grep -q n1"
  snmpwalk -v2c -c test -On 127.0.0.1:1161 "$root" | sed -nE 's/^([.0-9]+)\.[0-9]+ = ([A-Za-z0-9 -]+):.*/oid \1 \2/p'
  tr -s ' \n' ' ' <"$1" | sed -E 's/"[^"]*"//g' | grep -oP '\bblomers\w+ [A-Z]+[ -][A-Z]+ .*?::= \{.*?\}' |
    sed -E 's/^(\w+) .*::= /mib \1 /'
}

# list_interface RELEASE_FOLDER MIB_FILE
list_interface() {
  local program
  await holds '.series[0].points[1]' n1 history '{"series": ["cpu.used"], "resolution": 1}'
  list_metrics agent 7470
  list_metrics scheduler 7471
  list_scheduler_fields
  list_command_fields "$1"
  list_agent_fields
  list_oids "$2"
  list_methods "$1"
  list_settings "$1"
  for program in blomers blomers-agent blomers-scheduler blomers-gui; do list_flags "$program"; done
}
