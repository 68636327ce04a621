# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # The variables are shared with bench/planner/run.
# Finds or generates the problems of each family.

# generate_problems FOLDER fills it like a data folder, and makes it the data folder.
generate_problems() {
  local seed=0 size
  data=$1
  mkdir -p "$data"/{etc,jobshop,flexible,pools,projects}
  generate_one() {
    seed=$((seed + 1))
    "$program" generate "$1" --jobs "${2%x*}" --machines "${2#*x}" --seed $seed >"$data/${4:-$1}/$3$seed"
  }
  for _ in {1..12}; do generate_one etc 512x16 u_generated-; done
  for size in 1024x32 2048x64 4096x128; do generate_one etc $size $size.generated-; done
  for size in 15x15 20x15 20x20 30x15 30x20 50x20; do generate_one jobshop $size $size.generated-; done
  for size in 10x6 15x8 20x5 20x10 20x15 30x15; do generate_one flexible $size $size.generated-; done
  for size in 60x4 90x4 90x4 90x4 120x4 120x6; do generate_one project $size $size.generated- projects; done
  for size in '200 5 1' '200 5 2' '1000 12 3' '1000 12 4' '5000 60 5' '5000 60 6'; do
    echo "$size" >"$data/pools/${size// /-}.staged"
  done
}

# list_family FAMILY sets `listed` to its files.
list_family() {
  shopt -s nullglob extglob
  local pattern
  case $1 in
    pools) pattern='pools/*.@(jobs.xml|staged)' ;;
    braun) pattern='etc/u_*' ;;
    large-etc) pattern='etc/[0-9]*' ;;
    jobshop | flexible) pattern="$1/!(LICENSE*|README*)" ;;
    shop | shop-deadline | shop-beside | shop-service) pattern='jobshop/!(LICENSE*|README*)' ;;
    projects | projects-service) pattern='projects/!(LICENSE*|README*|*.tsv)' ;;
    *) fail "there is no family \"$1\"" ;;
  esac
  # shellcheck disable=SC2206 # The pattern is meant to expand.
  listed=("$data"/$pattern)
  ((${#listed[@]} > 0)) || fail "$data has no problem of the family $1"
}

# describe FILE sets `name`, `format`, `files`, `setting`, `proven_bound` and `best_known`. The last two are 0
# if unknown.
describe() {
  local folder
  folder=$(basename "$(dirname "$1")")
  name=$folder/$(basename "$1" .jobs.xml) format=$folder files=("$1") setting=plain proven_bound=0 best_known=0
  case $1 in
    *.jobs.xml) format=jobs files+=("${1%.jobs.xml}.pool.xml") ;;
    *.staged) format=staged ;;
  esac
  if [[ $family == projects* ]]; then
    format=project
    look_up "${name#*/}" "$data/projects/best-known.tsv"
  else
    look_up "$name" "$data/best-known.tsv"
  fi
  [[ $family != shop* ]] || format=shop
  [[ $family != @(shop*|projects*) ]] || name=$family/${name#*/}
  [[ $family != @(shop|projects)-* ]] || setting=${family#*-}
}

# look_up NAME TABLE, whose columns are the problem, perhaps a lower bound, and the best known makespan.
look_up() {
  [[ -f $2 ]] || return 0
  read -r proven_bound best_known < <(awk -F '\t' -v name="$1" \
    '$1 == name { bound = NF > 2 ? $2 : 0; best = $NF } END { printf "%.4f %.4f\n", bound, best }' "$2")
}
