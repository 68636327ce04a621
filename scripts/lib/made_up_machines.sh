# shellcheck shell=bash
# Trees of /proc files that change as a working machine's do, for agents started with --root.
# Needs a mount namespace, since each machine's disk is a tmpfs.

declare -A machine_facts machine_use machine_busy machine_idle machine_bytes machine_links machine_bursts
RANDOM=7

# make_machine ROOT CORES MEMORY_GIB DISK_GIB PERCENT_USED
make_machine() {
  local root=$1 package
  mkdir "$root"
  mount -t tmpfs -o "size=$4G" none "$root"
  mkdir -p "$root"/{proc/{net,self,sys/kernel},etc,var/lib/dpkg,var/tmp,sys/class/hwmon/hwmon0}
  echo 'PRETTY_NAME="Debian GNU/Linux 12"' >"$root/etc/os-release"
  echo 6.1.0-18-amd64 >"$root/proc/sys/kernel/osrelease"
  echo x86_64 >"$root/proc/sys/kernel/arch"
  printf 'processor\t: 0\nmodel name\t: Example x86-64\ncpu MHz\t\t: 3400.000\n' >"$root/proc/cpuinfo"
  echo '21 1 8:1 / / rw - ext4 /dev/sda1 rw' >"$root/proc/self/mountinfo"
  for package in blender=3.4.1 ffmpeg=5.1.4 gcc=12.2.0 openssh-server=9.2p1 python3=3.11.2; do
    printf 'Package: %s\nStatus: install ok installed\nVersion: %s\n\n' "${package%=*}" "${package#*=}"
  done >"$root/var/lib/dpkg/status"
  printf '%s:x:%d:100::/:/bin/sh\n' root 0 ada 1001 bob 1002 >"$root/etc/passwd"
  echo '950400.00 0.00' >"$root/proc/uptime"
  echo coretemp >"$root/sys/class/hwmon/hwmon0/name"
  make_process "$root" 100 0 $(($3 * 8))
  make_process "$root" 200 1001 $(($3 * 150))
  make_process "$root" 300 1002 $(($3 * 90))
  machine_facts[$root]="$2 $3 $5" machine_use[$root]=$5 machine_links[$root]=eth0
  machine_busy[$root]=0 machine_idle[$root]=0 machine_bytes[$root]=0 machine_bursts[$root]=0
  step_machine "$root"
}

# make_process ROOT PID UID MEMORY_MIB
make_process() {
  mkdir "$1/proc/$2"
  printf 'Uid:\t%d\t%d\t%d\t%d\n' "$3" "$3" "$3" "$3" >"$1/proc/$2/status"
  echo "$(($4 * 256)) $(($4 * 256)) 0 0 0 0 0" >"$1/proc/$2/statm"
}

# step_process ROOT PID PROGRAM TICKS
step_process() {
  local pages
  read -r pages _ <"$1/proc/$2/statm"
  echo "$2 ($3) R 1 $2 $2 0 -1 0 0 0 0 0 $4 0 0 0 20 0 1 0 50 $((pages * 4096)) $pages 0 0 0 0 0 0 0 0 0 0 0 0 17 0 0 0 0" \
    1<>"$1/proc/$2/stat"
}

# add_full_disk ROOT MOUNT_POINT
add_full_disk() {
  mkdir "$1$2"
  mount -t tmpfs -o size=10M none "$1$2"
  head --bytes 9900K /dev/zero >"$1$2/data"
  echo "22 21 8:2 / $2 rw - ext4 /dev/sda2 rw" >>"$1/proc/self/mountinfo"
}

# plug_in_interface ROOT
plug_in_interface() {
  machine_links[$1]+=" usb0"
}

# Files are written over in place, since an agent keeps them open, and in fixed widths.
step_machine() {
  local root=$1 cores memory usual use text line core link steady share=1
  read -r cores memory usual <<<"${machine_facts[$root]}"
  use=${machine_use[$root]}
  use=$((use + (usual - use) / 6 + RANDOM % 7 - 3 + (RANDOM % 120 == 0 ? 45 : 0)))
  use=$((use < 1 ? 1 : use > 100 ? 100 : use))
  machine_use[$root]=$use
  machine_busy[$root]=$((${machine_busy[$root]} + use))
  machine_idle[$root]=$((${machine_idle[$root]} + 100 - use))
  machine_bytes[$root]=$((${machine_bytes[$root]} + use * use * 1500))

  printf -v text 'cpu  %d 0 0 %d 0 0 0 0 0 0\n' $((${machine_busy[$root]} * cores)) $((${machine_idle[$root]} * cores))
  for ((core = 0; core < cores; ++core)); do
    text+="cpu$core ${machine_busy[$root]} 0 0 ${machine_idle[$root]} 0 0 0 0 0 0"$'\n'
  done
  printf %s "$text" 1<>"$root/proc/stat"
  # A step counts as a second above, but processes are measured against the clock.
  machine_bursts[$root]=$((${machine_bursts[$root]} + (use > usual ? use - usual : 0)))
  steady=$(((${machine_busy[$root]} - ${machine_bursts[$root]}) * cores * 3 / 10))
  step_process "$root" 100 rsync $((steady / 10))
  step_process "$root" 200 python3 $((steady * 9 / 10))
  step_process "$root" 300 MATLAB $((${machine_bursts[$root]} * cores * 3 / 10))
  printf '%6d\n' $((38000 + use * 450)) 1<>"$root/sys/class/hwmon/hwmon0/temp1_input"
  printf '%3d.%02d 0.50 0.50 1/200 4000\n' $((use * cores / 100)) $((use * cores % 100)) 1<>"$root/proc/loadavg"
  printf -v text 'MemTotal: %12d kB\nMemFree: %12d kB\nMemAvailable: %12d kB\n' \
    $((memory << 20)) 500000 $(((memory << 20) * (190 - usual - use / 2) / 200))
  printf %s "$text" 1<>"$root/proc/meminfo"
  text=$'Inter-|   Receive |  Transmit\n face |bytes packets errs drop fifo frame compressed multicast|bytes\n'
  for link in ${machine_links[$root]}; do
    printf -v line '%s: %d 0 0 0 0 0 0 0 %d 0 0 0 0 0 0 0\n' "$link" \
      $((${machine_bytes[$root]} / share)) $((${machine_bytes[$root]} / share / 4))
    text+=$line share=10
  done
  printf %s "$text" 1<>"$root/proc/net/dev"
}

# run_machines SECONDS
run_machines() {
  local end=$((SECONDS + $1)) root
  while ((SECONDS < end)); do
    for root in "${!machine_facts[@]}"; do step_machine "$root"; done
    sleep 0.3
  done
}
