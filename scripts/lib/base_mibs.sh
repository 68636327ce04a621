# shellcheck shell=bash
# Fetches the SNMPv2 base MIBs, which the tests of BLOMERS-MIB need. Debian has them in erlang-snmp alone,
# so that package is unpacked, not installed.

# fetch_base_mibs FOLDER
fetch_base_mibs() {
  local folder=$1 scratch module as_root=()
  [[ -s $folder/SNMPv2-CONF.txt ]] && return
  scratch=$(mktemp -d)
  if ! (cd "$scratch" && apt-get download -qq erlang-snmp 2>/dev/null); then
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2
    (cd "$scratch" && apt-get download -qq erlang-snmp >&2)
  fi
  dpkg-deb --extract "$scratch"/erlang-snmp_*.deb "$scratch/files"
  mkdir -p "$folder"
  for module in SNMPv2-SMI SNMPv2-TC SNMPv2-CONF; do
    cp "$scratch"/files/usr/lib/erlang/lib/snmp-*/mibs/"$module.mib" "$folder/$module.txt"
  done
  rm -r "$scratch"
}
