# shellcheck shell=bash
# Fetches NVIDIA's nvml.h, against which a test checks our declarations. Debian's main archive lacks it, so it comes
# from conda-forge. Without micromamba that one test is skipped.

# fetch_nvml_header FOLDER
fetch_nvml_header() {
  local folder=$1 scratch
  [[ -s $folder/nvml.h ]] && return
  if ! command -v micromamba >/dev/null; then
    echo "Install micromamba to check the declarations of NVML against NVIDIA's header." >&2
    return
  fi
  scratch=$(mktemp -d)
  micromamba create --quiet --yes --no-deps --prefix "$scratch/files" --channel conda-forge cuda-nvml-dev=13 >&2
  mkdir -p "$folder"
  cp "$scratch"/files/targets/*/include/nvml.h "$folder"
  rm -r "$scratch"
}
