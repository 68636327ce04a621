# shellcheck shell=sh disable=SC2154
# Supervises one attempt on a machine without blomers. script.cpp sets the variables: mode is start, probe or
# batch; memory_limit is in KiB; time_limit, grace and age are in hundredths of a second.
# Without /proc, memory is not measured and the task is its process group.

stem=$spool/$tag
job=${stem%/*}

reply() { printf '%s\n' "$tag $*" 2>/dev/null; }
set_status() {
  echo "$*" >"$stem.status"
  reply "$@"
} 2>/dev/null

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
# Forks share pages, so with more than one large process, or past the limit, memory is their PSS.
scan() {
  [ -n "$root" ] || read -r root <"$stem.pid"
  # shellcheck disable=SC2046
  set -- $(cat /proc/[0-9]*/stat | awk -v root="$root" -v page="$page" -v limit="$memory_limit" \
    -v marked="$(marked | tr -c 0-9 ' ')" '
    { id = $1; sub(/.*\) /, "") }
    $1 != "Z" { parent[id] = $2; ticks[id] = $12 + $13 + $14 + $15; kib[id] = $22 * page / 1024 }
    id == root || $4 == root || index(marked, " " id " ") { ours[id] = 1 }
    END {
      for (id in parent) {
        for (up = id; (up in parent) && !(up in ours) && steps[id]++ < 999; up = parent[up]) {}
        if (up in ours) { cpu += ticks[id]; size += kib[id]; large += (kib[id] > 8192); ids = ids " " id }
      }
      if (large > 1 || (limit != "" && size > limit + 0)) {
        files = ids; gsub(/[0-9]+/, "/proc/&/smaps_rollup", files)
        while ((("cat" files) | getline) > 0) if ($1 == "Pss:") pss += $2
      }
      printf "%.0f %.0f %s\n", cpu, pss ? pss : size, ids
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
    set_status running "$started" "$((now - begun))e-2" "${used}e-2" "$((memory * 1024))" -
    [ "$memory" -le "${memory_limit:-$memory}" ] || end_early memory_limit 0
  fi
  if [ -n "$output_limit" ] && [ $(($(wc -c <"$stem.out") + $(wc -c <"$stem.err"))) -gt "$output_limit" ]; then
    end_early output_limit 0
  fi
  if [ -e "$stem.stop" ]; then end_early stopped "$grace"; fi
  [ "$now" -lt "${deadline:-$((now + 1))}" ] || end_early time_limit "$grace"
  if [ -n "$cause" ] && [ "$now" -ge "$deadline" ]; then signal_all KILL; fi
}

pause() { sleep 0.25 2>/dev/null || sleep 1; }

launch() {
  # A shell starts its background jobs with INT and QUIT ignored, and cannot undo that itself.
  # shellcheck disable=SC2016
  if env --default-signal true; then
    set -- env --default-signal
  elif command -v perl >/dev/null; then
    set -- perl -e '$SIG{$_} = "DEFAULT" for qw(INT QUIT); exec @ARGV' --
  fi
  if command -v setsid >/dev/null; then set -- setsid "$@"; else set -m; fi
  trap : TERM
  printf '%s\n' "$script" |
    BLOMERS_ATTEMPT="$tag;" "$@" /bin/sh -s "$stem.pid" "$folder" >>"$stem.out" 2>>"$stem.err"
  echo "$?"
  times
}

end_leftovers() {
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

# After a write that failed. In a folder that we may write to, the disk or the quota is full.
wait_for_room() {
  nearest=$job
  while [ -n "$nearest" ] && [ ! -e "$nearest" ]; do nearest=${nearest%/*}; done
  [ -d "$nearest" ] && [ -w "$nearest" ] || return
  [ -n "$started" ] || [ ! -e "$stem.stop" ] || return
  [ -n "$started" ] || reply running - - - - - "it waits to start, since the spool $spool is full"
  sleep 1
}

with_room() {
  until ("$@") 2>/dev/null; do wait_for_room || return; done
}

write_end() { [ ! -d "$job" ] || printf '%s\n' "$*" >"$stem.end"; }
finish() {
  with_room write_end "$@"
  reply_end "$@"
}

reply_end() {
  if [ -n "$in_work" ] && [ -n "$staged$(ls -A "$job/work")" ]; then
    reply files
  elif [ -n "$in_work" ]; then
    reply elsewhere
  fi
  if [ -s "$stem.out" ] || [ -s "$stem.err" ]; then reply logs; fi
  reply "$@"
} 2>/dev/null

note_use() { [ -z "$in_work" ] || echo "$$-$now-$1" >"$job/work.last"; }

# As checked_with_slurm in batch.cpp.
check_with_slurm() {
  [ "$mode" = batch ] && [ -n "$SLURM_JOB_ID" ] || return
  case $cause in '' | stopped | unknown) ;; *) return ;; esac
  case $(squeue --all --noheader --states=all --format='%T %r' --jobs "$SLURM_JOB_ID") in
    '' | RUNNING*) return ;;
    *TimeLimit*) cause=time_limit ;;
    *) cause=stopped ;;
  esac
  message='Slurm ended its job'
} 2>/dev/null

conclude() {
  status=- cpu=0 message=
  { read -r status && read -r _ && read -r user system; } <"$stem.exit" || cause=${cause:-unknown}
  check_with_slurm
  for spent in $user $system; do add_time "$spent"; done
  [ "$cpu" -ge "${used:-0}" ] || cpu=$used
  [ -z "$peak" ] || peak=$((peak * 1024))
  set -- "$stem.status" "$stem.pid" "$stem.exit" "$stem.script"
  for log in "$stem.out" "$stem.err"; do
    if [ ! -s "$log" ]; then
      set -- "$@" "$log"
    elif [ "$cause" = output_limit ] && [ "$(wc -c <"$log")" -gt "$output_limit" ]; then
      dd if=/dev/null of="$log" bs=1 seek="$output_limit" 2>/dev/null
    fi
  done
  [ "$cause" != output_limit ] || cause=exited status=137 message='it was killed for passing its output-limit'
  [ -e "$stem.claim" ] || message='its record was deleted from the spool'
  note_use end
  rm -f "$@"
  finish "${cause:-exited} $started $((now - begun))e-2 ${cpu}e-2 ${peak:--} ${status:--} $message"
}

run() {
  trap : ALRM
  trap ': >"$stem.stop"' TERM
  cause='' root='' peak='' used='' page='' user='' system='' ticks=0
  started=$(date +%s.%N)
  started=${started%.[!0-9]*}
  clock
  begun=$now deadline=${time_limit:+$((now + time_limit))}
  note_use start
  launch 1<>"$stem.exit" 2>/dev/null &
  task=$!
  while pause && kill -s ALRM $$; do :; done >/dev/null 2>&1 &
  ticker=$!
  set_status running "$started" - - - -
  until wait "$task" || ! kill -0 "$task" 2>/dev/null; do tick; done
  clock
  kill -s KILL "$ticker"
  end_leftovers
  conclude
}

# Follows the supervisor that claimed the attempt first.
follow() {
  [ -s "$stem.claim" ] || sleep 1
  read -r supervisor its_boot _ <"$stem.claim"
  : "${its_boot:=-}"
  until [ -s "$stem.end" ] || [ "$its_boot" != "$boot" ] || ! kill -0 "$supervisor" 2>/dev/null; do
    read -r last <"$stem.status"
    reply "$last" || exit
    pause
  done
  if read -r last <"$stem.end"; then
    reply_end "$last"
  elif [ -n "$supervisor" ] && [ "$its_boot" != "$boot" ]; then
    reply lost - - - - - the node restarted
  else
    reply unknown - - - - - its supervisor was killed
  fi
} 2>/dev/null

# As Spool::prepare: each time that the job's folder is made, a line in "created" says so.
make_job_folder() {
  umask 077
  [ -d "$job" ] || mkdir -p "$job" || return
  if (set -C && : >"$job/records"); then
    printf '\n%s\n' "${tag%/*} $$ $(date +%s)" >>"$spool/created" || { rm -f "$job/records" && false; }
  else
    [ -e "$job/records" ]
  fi
}

lost_records() {
  [ ! -h "$spool/id" ] || awk -v key="${tag%/*}" -v since="$(($(date +%s) - age / 100 - 2))" '
    $1 == key && seen++ && $3 >= since { lost = 1 } END { exit !lost }' "$spool/created"
}

probe() {
  last=$(grep -s "^${tag#*/} $fingerprint " "$job/records" | tail -n 1 | cut -d ' ' -f 5-)
  if [ -n "$last" ] && [ "${last%% *}" != running ]; then
    reply_end "$last"
  elif [ -n "$last" ]; then
    reply unknown - - - - - it was started by blomers, which the node no longer has
  elif [ -n "$known_started" ] || lost_records 2>/dev/null; then
    reply unknown - - - - - "its record was deleted from the spool $spool"
  elif [ "$age" -gt "$now" ]; then
    reply unknown - - - - - the node restarted, and has no record of it
  else
    reply absent
  fi
}

# Files that are written in place later, so that a disk that fills meanwhile loses no outcome.
reserve_files() {
  [ -d "$job" ] || (make_job_folder)
  echo "$$ $boot $fingerprint" >"$stem.claim" && echo >"$stem.exit" && echo >"$stem.pid" &&
    : >"$stem.out" && : >"$stem.err" && { [ -z "$in_work" ] || [ -d "$job/work" ] || mkdir -p "$job/work"; }
}

start() {
  if [ -e "$stem.stop" ]; then
    finish stopped - - - - -
  elif [ -z "$in_work" ] && [ ! -d "$folder" ]; then
    finish error - - - - - "$no_folder"
  elif with_room reserve_files && { [ -d "$folder" ] || mkdir -p -- "$folder"; }; then
    run
  else
    finish error - - - - - "cannot make $folder"
  fi
}

supervise() {
  trap : PIPE HUP
  boot=- started='' in_work='' its_fingerprint=''
  [ ! -r /proc/sys/kernel/random/boot_id ] || read -r boot </proc/sys/kernel/random/boot_id
  if [ "$mode" != batch ] && { [ -n "$staged" ] || [ ! -d "$folder" ]; }; then
    in_work=yes
    case $subfolder in /*) folder=$subfolder ;; *) folder=$job/work/$subfolder ;; esac
  fi
  [ -e "$job/records" ] || with_room make_job_folder
  [ ! -e "$stem.claim" ] || read -r _ _ its_fingerprint <"$stem.claim"
  [ "${its_fingerprint:-$fingerprint}" = "$fingerprint" ] || rm -f "$stem".end "$stem".stop "$stem".claim
  clock
  if [ "$mode" = probe ] && [ ! -e "$stem.claim" ]; then
    probe
    return
  fi
  until (set -C && : >"$stem.claim") 2>/dev/null; do
    if [ -e "$stem.claim" ]; then
      [ "$mode" = batch ] || follow
      return
    fi
    wait_for_room || { reply error - - - - - "cannot write $stem.claim" && return; }
    with_room make_job_folder
  done
  start
}

supervise </dev/null
