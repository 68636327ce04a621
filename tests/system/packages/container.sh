# shellcheck shell=bash
# A small Debian under its own systemd, which has no power over the machine that runs it.

container_id="" container_cgroups=()

# Runs a command as the first process of new namespaces. All that it starts ends with it, or with us.
apart() {
  exec setpriv --pdeathsig KILL unshare --pid --fork --kill-child --mount-proc --ipc --uts "$@"
}

# make_root FOLDER PACKAGE...: this machine's release, from the mirror that its apt uses.
# The first one takes a download; later ones are copied from a cache.
make_root() {
  local root=$1 release mirror kept
  shift
  release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  kept=${XDG_CACHE_HOME:-$HOME/.cache}/blomers/root-$release-$(sha256sum <<<"$*" | cut -c1-12)
  if [[ ! -d $kept ]]; then
    # shellcheck disable=SC2016 # apt's own variable
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Identifier: Packages' 'Label: Debian' "Codename: $release" |
      sed -n 1p)
    [[ -n $mirror ]] || { echo "apt has no list of Debian $release; run apt-get update" >&2 && return 1; }
    # The packages' scripts run in a chroot with no /proc or /sys, and with the powers to make files alone.
    # mmdebstrap prints "unshare failed" as it finds that out.
    (apart setpriv --bounding-set=-all,+chown,+dac_override,+fowner,+fsetid,+kill,+mknod,+setfcap,+setgid,+setuid,+sys_chroot \
      mmdebstrap --quiet --mode=root --variant=essential --include="$*" \
      --aptopt="$(apt-config dump | grep -iE '^Acquire::https?::Proxy ' || echo '#')" \
      --dpkgopt='path-exclude=/usr/share/locale/*' --dpkgopt=force-unsafe-io \
      "$release" "$root.fresh" "deb $mirror $release main")
    mkdir -p "${kept%/*}"
    mv --no-target-directory "$root.fresh" "$kept.$$"
    mv --no-target-directory "$kept.$$" "$kept"
  fi
  cp -a "$kept" "$root"
}

# Makes a child of this process's cgroup in every hierarchy, for systemd to take as its root.
make_cgroups() {
  local controllers path top child file
  while IFS=: read -r _ controllers path; do
    if [[ -z $controllers ]]; then
      top=$(findmnt --noheadings --first-only --output TARGET --types cgroup2) || continue
    else
      top=$(findmnt --noheadings --first-only --output TARGET --types cgroup --options "$controllers") || continue
    fi
    child=$top${path%/}/blomers-test-$$
    mkdir "$child"
    container_cgroups+=("$child")
    if [[ $controllers == *cpuset* ]]; then
      for file in cpuset.cpus cpuset.mems; do cat "$child/../$file" >"$child/$file"; done
    fi
  done </proc/self/cgroup
}

# Also ends a container that still runs, as after Ctrl-C.
remove_container() {
  local cgroup tries
  [[ -z $container_id ]] || kill -KILL "$container_id"
  for cgroup in "${container_cgroups[@]}"; do
    for ((tries = 0; tries < 100; ++tries)); do
      find "$cgroup" -depth -type d -exec rmdir {} + 2>/dev/null && break
      sleep 0.1
    done
  done
}

# run_in_container ROOT PROGRAM: boots ROOT, runs its PROGRAM as a service, and shuts down.
# Prints the program's output, and fails unless it succeeded. Call remove_container afterwards.
run_in_container() {
  local root=$1 cgroup
  cat >"$root/etc/systemd/system/trial.service" <<TEXT
[Unit]
Requires=multi-user.target
After=multi-user.target
SuccessAction=exit
FailureAction=exit
[Service]
Type=oneshot
User=root
ExecStart=$2
ExecStartPost=touch /trial.passed
StandardOutput=append:/trial.log
TEXT
  make_cgroups
  (
    for cgroup in "${container_cgroups[@]}"; do echo "$BASHPID" >"$cgroup/cgroup.procs"; done
    # nspawn keeps its locks under /run, which must not be the machine's. With --private-users the container's root
    # is nobody here, so the kernel refuses it the clock, sysctls, modules and devices, and "reboot" ends only itself.
    apart --net setsid sh -c 'mount -t tmpfs run /run && exec "$@"' sh timeout --kill-after 30 600 \
      setpriv --bounding-set=-sys_boot,-sys_module,-sys_rawio,-sys_time \
      systemd-nspawn --quiet --boot --directory "$root" --machine node --register=no --keep-unit \
      --private-users=pick --private-users-ownership=chown --private-network \
      --link-journal=no --resolv-conf=off --timezone=off --console=read-only systemd.unit=trial.service
  ) </dev/null >"$root.console" 2>&1 &
  container_id=$!
  wait "$container_id" || true
  container_id=""
  cat "$root/trial.log" || cat "$root.console"
  [[ -e $root/trial.passed ]]
}
