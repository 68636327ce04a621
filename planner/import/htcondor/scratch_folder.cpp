#include "planner/import/htcondor/scratch_folder.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <string_view>

#include "planner/import/workflow/shell_text.hpp"

namespace blomers::foreign {
namespace {

// The process runs in $_box/run. The names start with "_" so that they change none of its variables.
// A signal only sets a flag: the shell must outlast the process, and must not leave a copy half made.
constexpr std::string_view prelude = R"sh(_box=$(mktemp -d "$PWD/.scratch-XXXXXX") || exit
_run=$_box/run _stopped= _keep= _missing=
trap _stopped=yes HUP INT QUIT TERM USR1 USR2
_leave() {
  if [ -z "$_keep" ]; then chmod -R u+rwX "$_box"; rm -rf "$_box"; exit "$1"; fi
  echo "blomers: its files are kept in $_run" >&2; exit $(($1 ? $1 : 1))
}
_copy() { mkdir -p "$(dirname "$2")" && cp -RLT --preserve=timestamps "$1" "$2"; }
_bring() {
  if [ ! -e "$1" ]; then echo "blomers: it did not make ${1#"$_run"/}" >&2; _missing=yes
  elif [ -f "$1" ] && { [ -f "$2" ] || [ ! -e "$2" ]; }; then
    cp -L "$1" "$_box/part" && mkdir -p "$(dirname "$2")" && mv -f "$_box/part" "$2" || _keep=yes
  else mkdir -p "$(dirname "$2")" && cp -RLT "$1" "$2" || _keep=yes; fi
}
mkdir "$_run" || _leave 1
)sh";

// An entry that is listed alike before and after the process is an input that it left alone.
constexpr std::string_view list_inputs =
    R"sh(_list() { find "$_run" -mindepth 1 -maxdepth 1 -type d -printf '- ./%f\0' -o -printf '%i,%s,%T@ ./%f\0'; }
mkdir "$_box/skip" && _list >"$_box/inputs" || _leave 1
)sh";

constexpr std::string_view skip_inputs =
    R"sh(_list | sort -z - "$_box/inputs" | uniq -zd | cut -zd' ' -f2- | (cd "$_box/skip" && xargs -0r touch)
)sh";

constexpr std::string_view bring_the_rest = R"sh(for _each in "$_run"/* "$_run"/.*; do
  _name=${_each##*/}
  if [ -e "$_box/skip/$_name" ]; then :
  elif [ -f "$_each" ]; then _bring "$_each" "./$_name"
  elif [ -d "$_each" ]; then echo "blomers: the folder $_name is not in transfer_output_files, and is dropped" >&2; fi
done
)sh";

// A process that succeeded without an output may have given it another name.
constexpr std::string_view ending = R"sh([ -z "$_missing" ] || [ $_status != 0 ] || _keep=yes
_leave $_status)sh";

/// The path of a file's copy, from the folder that it is copied to. Empty for the contents of a folder.
std::string copied_name(const std::string& path, const Transfers& transfers) {
  const std::filesystem::path normal = std::filesystem::path(path).lexically_normal();
  if (transfers.preserve_paths && normal.is_relative() && *normal.begin() != ".." && normal != ".")
    return normal.has_filename() ? normal : normal.parent_path();
  return normal.filename() == "." || normal.filename() == ".." ? "" : normal.filename();
}

std::string scratch_word(const std::string& path) {
  return (path.starts_with('/') ? "" : "\"$_run\"/") + word_with_numbers(path);
}

std::string copy_input(const std::string& path, const Transfers& transfers) {
  if (const std::string name = copied_name(path, transfers); !name.empty())
    return fmt::format("_copy {} {} || _leave 1\n", absolute_word(path), scratch_word(name));
  // The folder may be the initial one, with the scratch folders in it.
  return fmt::format(R"(find -H {} -mindepth 1 -maxdepth 1 ! -name '.scratch-??????' )"
                     R"(-exec cp -RL --preserve=timestamps -t "$_run" {{}} + || _leave 1)"
                     "\n",
                     absolute_word(path));
}

std::string bring_output(const std::string& path, const Transfers& transfers) {
  std::string target = copied_name(path, transfers);
  auto remap = transfers.remaps.find(path);
  if (remap == transfers.remaps.end()) remap = transfers.remaps.find(target);
  if (remap != transfers.remaps.end()) target = remap->second + (remap->second.ends_with('/') ? target : "");
  return fmt::format("_bring {} {}\n", scratch_word(path), absolute_word(target));
}

std::string bring_outputs(const Transfers& transfers) {
  std::string text;
  if (transfers.outputs) {
    for (const std::string& path : *transfers.outputs) text += bring_output(path, transfers);
    return text;
  }
  text = skip_inputs;
  for (const auto& [path, target] : transfers.remaps) {
    text += fmt::format("[ ! -e {} ] || {}", scratch_word(path), bring_output(path, transfers));
    if (path.find('/') == std::string::npos)
      text += fmt::format("touch \"$_box\"/skip/{}\n", word_with_numbers(path));
  }
  return text.append(bring_the_rest);
}

}  // namespace

std::string absolute_word(const std::string& path) {
  return (path.starts_with('/') ? "" : "\"$PWD\"/") + word_with_numbers(path);
}

std::string in_scratch_folder(const ProcessText& process, const Transfers& transfers) {
  std::string text(prelude);
  for (const std::string& input : transfers.inputs) text += copy_input(input, transfers);
  std::string program = process.program;
  if (process.copy_program) {
    text += fmt::format(R"(_exec=./$(basename {0}) && rm -f "$_run/$_exec" && _copy {0} "$_run/$_exec" && )"
                        R"(chmod u+x "$_run/$_exec" || _leave 1)"
                        "\n",
                        program);
    program = "\"$_exec\"";
  }
  if (!transfers.outputs) text += list_inputs;
  text += fmt::format(R"([ -n "$_stopped" ] || (cd "$_run" && _CONDOR_SCRATCH_DIR=$_run exec {}{}){})"
                      "\n_status=$?\n",
                      program, process.arguments, process.redirections);
  text += fmt::format("[ -z \"$_stopped\" ] || {{ {}_leave 143; }}\n",
                      transfers.when == Transfers::When::on_exit_or_evict ? "_keep=yes; " : "");
  if (transfers.when == Transfers::When::on_success) text += "[ $_status = 0 ] || _leave $_status\n";
  return text.append(bring_outputs(transfers)).append(ending);
}

}  // namespace blomers::foreign
