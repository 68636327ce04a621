# shellcheck shell=bash
# Checks the links between Markdown files, and the pages of the manual that other files name.

# check_links runs from the project's root, and fails with each reference that leads nowhere.
check_links() {
  local file line target status=0
  while IFS=: read -r file line target; do
    target=${target#](}
    [[ $target != '#'* ]] || target=${file##*/}$target
    target_exists "$(dirname "$file")/${target%)}" "$file:$line" || status=1
  done < <(git grep --untracked -noE '\]\([^):]+\)' -- '*.md') # a target with a colon is a URL
  while IFS=: read -r file line target; do
    target_exists "$target" "$file:$line" || status=1
  done < <(git grep --untracked -InoP '(?<![\w/])docs/[\w/#.-]*\w' -- ':!*.md')
  return $status
}

# target_exists PATH[#ANCHOR] PLACE
target_exists() {
  local path=${1%%#*}
  [[ -e $path ]] && { [[ $1 != *'#'* ]] || grep -qxF -- "${1#*#}" <(anchors "$path"); } && return
  echo "$2: broken link to $1" >&2
  return 1
}

# anchors FILE prints the anchor that GitHub gives each heading.
anchors() {
  sed -nE '/^`{3}/,//d; /^#+ /{ s/^#+ //; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/p }' "$1"
}
