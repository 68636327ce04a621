# shellcheck shell=bash
# Installs Debian packages that are missing. Sourced by scripts that run from the project's root.

# install_packages NAME...
install_packages() {
  local package missing=() as_root=()
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian: install the equivalents of these yourself: $*" >&2
    return
  fi
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# install_package_lists LIST..., each a file in scripts/packages/
install_package_lists() {
  local list packages=()
  for list in "$@"; do
    mapfile -t -O "${#packages[@]}" packages < <(grep -v '^#' "scripts/packages/$list.txt")
  done
  install_packages "${packages[@]}"
}
