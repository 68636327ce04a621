# shellcheck shell=sh disable=SC2154
# Supervises one attempt on a machine that has no program of ours. The engine sets: stem, tag, script, mode
# (start, probe or batch), signal, memory_limit in KiB, and time_limit, grace and age in hundredths.
# Without /proc, memory is not measured and the task is its process group.

tell() { echo "$tag $*" 2>/dev/null; }
say() {
  echo "$*" >"$stem.status"
  tell "$@"
}

clock() {
  if [ -r /proc/uptime ]; then read -r now _ </proc/uptime; else now=$(date +%s).00; fi
  now=$((${now%.*} * 100 + 1${now#*.} - 100))
}

# Adds a time such as 1m2.50s to $cpu.
add_time() {
  seconds=${1#*m}
  part=${seconds#*[.,]}
  cpu=$((cpu + ${1%%m*} * 6000 + ${seconds%%[.,]*} * 100 + 1${part%"${part#??}"} - 100))
}

marked() { grep -ls "BLOMERS_ATTEMPT=$tag;" /proc/[0-9]*/environ; }

# Finds the task's processes: its session, those that carry its mark, and the descendants of both.
scan() {
  [ -n "$root" ] || read -r root <"$stem.pid"
  # shellcheck disable=SC2046
  set -- $(cat /proc/[0-9]*/stat | awk -v root="$root" -v page="$page" -v marked="$(marked | tr -c 0-9 ' ')" '
    { id = $1; sub(/.*\) /, "") }
    $1 != "Z" { parent[id] = $2; ticks[id] = $12 + $13 + $14 + $15; pages[id] = $22 }
    id == root || $4 == root || index(marked, " " id " ") { ours[id] = 1 }
    END {
      for (id in parent) {
        for (up = id; (up in parent) && !(up in ours) && steps[id]++ < 999; up = parent[up]) {}
        if (up in ours) { cpu += ticks[id]; size += pages[id]; ids = ids " " id }
      }
      printf "%.0f %.0f %s\n", cpu, size * page / 1024, ids
    }') 0 0
  used=$1 memory=$2
  shift 2
  members=$*
  members=${members%0 0}
} 2>/dev/null

signal_all() {
  scan
  # shellcheck disable=SC2086
  kill -s "$1" -- ${members:-"-${root:-$task}"}
} 2>/dev/null

end_early() {
  [ -z "$cause" ] || return
  cause=$1 deadline=$((now + $2))
  [ "$2" = 0 ] || signal_all "$signal"
}

tick() {
  clock
  ticks=$((ticks + 1))
  if [ -r /proc/uptime ] && { [ $((ticks % 8)) = 1 ] || [ -n "$memory_limit" ]; }; then
    : "${page:=$(getconf PAGESIZE 2>/dev/null || echo 4096)}"
    scan
    [ "$memory" -le "${peak:-0}" ] || peak=$memory
    say running "$started" "$((now - begun))e-2" "${used}e-2" "$((memory * 1024))" -
    [ "$memory" -le "${memory_limit:-$memory}" ] || end_early memory_limit 0
  fi
  if [ -e "$stem.stop" ]; then end_early stopped "$grace"; fi
  [ "$now" -lt "${deadline:-$((now + 1))}" ] || end_early time_limit "$grace"
  if [ -n "$cause" ] && [ "$now" -ge "$deadline" ]; then signal_all KILL; fi
}

pause() { sleep 0.25 2>/dev/null || sleep 1; }

launch() {
  # A shell starts its background jobs deaf to INT and QUIT.
  case $signal in INT | QUIT) env --default-signal true && set -- env --default-signal ;; esac
  if command -v setsid >/dev/null; then set -- setsid "$@"; else set -m; fi
  trap : TERM
  printf '%s\n' "$script" | BLOMERS_ATTEMPT="$tag;" "$@" /bin/sh -s "$stem.pid" >>"$stem.out" 2>>"$stem.err"
  echo "$?"
  times
}

clear_away() {
  while [ -n "$cause" ] && scan && [ -n "$members" ] && [ "$now" -lt "$deadline" ]; do
    pause
    clock
  done
  [ -n "$root" ] || read -r root <"$stem.pid"
  if [ -n "$cause" ] || marked >/dev/null; then
    for _ in 1 2 3; do signal_all KILL; done
  fi
  kill -s KILL -- "-${root:-$task}"
} 2>/dev/null

conclude() {
  status=- cpu=0
  { read -r status && read -r _ && read -r user system; } <"$stem.exit" || cause=${cause:-unknown}
  for spent in $user $system; do add_time "$spent"; done
  [ "$cpu" -ge "${used:-0}" ] || cpu=$used
  [ -z "$peak" ] || peak=$((peak * 1024))
  last="${cause:-exited} $started $((now - begun))e-2 ${cpu}e-2 ${peak:--} ${status:--}"
  echo "$last" >"$stem.end"
  tell_end
}

tell_end() {
  if [ -s "$stem.out" ] || [ -s "$stem.err" ]; then tell logs; fi
  read -r last <"$stem.end" && tell "$last"
}

run() {
  trap : ALRM
  trap ': >"$stem.stop"' TERM
  cause='' root='' peak='' used='' page='' user='' system='' ticks=0
  started=$(date +%s.%N)
  started=${started%.[!0-9]*}
  clock
  begun=$now deadline=${time_limit:+$((now + time_limit))}
  launch >"$stem.exit" 2>/dev/null &
  task=$!
  while pause && kill -s ALRM $$; do :; done >/dev/null 2>&1 &
  ticker=$!
  say running "$started" - - - -
  until wait "$task" || ! kill -0 "$task" 2>/dev/null; do tick; done
  clock
  kill -s KILL "$ticker"
  clear_away
  conclude
}

# Follows the supervisor that claimed the attempt first.
follow() {
  [ -s "$stem.claim" ] || sleep 1
  read -r supervisor its_boot <"$stem.claim"
  until [ -s "$stem.end" ] || [ "$its_boot" != "$boot" ] || ! kill -0 "$supervisor" 2>/dev/null; do
    read -r last <"$stem.status"
    tell "$last" || exit
    pause
  done
  if [ -s "$stem.end" ]; then
    tell_end
  elif [ -n "$supervisor" ] && [ "$its_boot" != "$boot" ]; then
    tell lost - - - - - the node restarted
  else
    tell unknown - - - - - its supervisor was killed
  fi
}

keep() {
  trap : PIPE HUP
  boot=
  [ ! -r /proc/sys/kernel/random/boot_id ] || read -r boot </proc/sys/kernel/random/boot_id
  [ -d "${stem%/*}" ] || (umask 077 && mkdir -p "${stem%/*}")
  clock
  if [ "$mode" = probe ] && [ ! -e "$stem.claim" ]; then
    if [ "$age" -gt "$now" ]; then tell unknown - - - - - the node restarted, and has no record of it; else tell absent; fi
  elif (set -C && echo "$$ $boot" >"$stem.claim") 2>/dev/null; then
    if [ -e "$stem.stop" ]; then echo stopped - - - - - >"$stem.end" && tell_end; else run; fi
  elif [ ! -e "$stem.claim" ]; then
    tell error - - - - - "cannot write $stem.claim"
  elif [ "$mode" != batch ]; then
    follow
  fi
}

keep </dev/null
