# shellcheck shell=bash
# shellcheck disable=SC2154
# Runs every command of the guide for people who switch, and looks for what its "# prints:" comments promise.
start_pool 4 n1 n2
guide=$root/docs/guides/switching.md
cp -r "$root/examples" home/
awk '/^```/ { inside = $0 == "```sh"; next } inside' "$guide" | sed "s|/usr/lib/blomers/slurm/bin|$ours|" >guide.commands
PATH=${PATH#"$ours":} env --chdir=home bash -eo pipefail "$work/guide.commands" >guide.printed </dev/null
promises=0
while read -r promise; do
  grep -qF -- "$promise" guide.printed || fail "the guide's commands did not print \"$promise\", but: $(cat guide.printed)"
  promises=$((promises + 1))
done < <(sed -n 's/.*# prints: //p' guide.commands)
((promises >= 8)) || fail "only $promises promises were found in the guide"
