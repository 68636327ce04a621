# shellcheck shell=bash
# Checks that dependencies point one way. The build cannot: static libraries may form a cycle.

# A folder may include only those before it.
layers=(core wire reports db subagents planner protocol scheduler dispatch simulation cli gui)

# check_layers runs from the project's root, and fails with the includes that break a rule.
check_layers() {
  local status=0 index
  # Each pair is a folder and one that it includes. tsort fails on a cycle, and names it.
  includes '"[^"]+/[^"]+"' | sed -E 's|^(.*)/[^/:]+:#include "(.*)/[^/]+".*|\1 \2|' | sort -u | tsort >/dev/null || status=1
  for index in "${!layers[@]}"; do only_in "\"${layers[index]}/" "${layers[@]:index}" || status=1; done
  only_in '<Q[A-Za-z/]+>' gui || status=1
  only_in '<net-snmp/' wire/snmp/netsnmp || status=1
  only_in '<sqlite3' db || status=1
  only_in '"cli/' cli || status=1
  only_in '"(tests|bench)/' tests || status=1
  only_in '"scheduler/' scheduler simulation cli/standalone || status=1
  return $status
}

# includes PATTERN [PATHSPEC...]
includes() {
  git grep --untracked -E "^#include $1" -- '*.cpp' '*.hpp' "${@:2}"
}

# only_in PATTERN FOLDER...; tests and benchmarks may include anything.
only_in() {
  local allowed=("${@:2}" tests bench)
  ! includes "$1" "${allowed[@]/#/:!}" | sed "s|\$| (allowed only in: ${*:2})|" | grep . >&2
}
