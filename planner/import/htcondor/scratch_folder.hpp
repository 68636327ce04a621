// The shell text that stands in for HTCondor's file transfer: a process runs among copies, in a folder of its
// own.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace blomers::foreign {

/// Paths may hold run-time numbers. One that ends in "/" means what is in that folder.
struct Transfers {
  enum class When { on_exit, on_exit_or_evict, on_success };

  std::vector<std::string> inputs;
  std::optional<std::vector<std::string>> outputs;  ///< if not the new and changed files at the top level
  std::map<std::string, std::string> remaps;
  bool preserve_paths = false;  ///< or else a copy has only the last part of the path
  When when = When::on_exit;
};

/// The parts of a process's command, as shell text.
struct ProcessText {
  std::string program;
  std::string arguments;
  std::string redirections;  ///< their paths count from the initial folder
  bool copy_program = false;
};

/// A command that starts in the initial folder, and ends with the process's exit status. The scratch folder
/// is made inside the initial one, so that a result that cannot be copied back outlasts a batch job's TMPDIR.
std::string in_scratch_folder(const ProcessText& process, const Transfers& transfers);

/// One word for `path`, which still names that file after the shell has changed its folder.
std::string absolute_word(const std::string& path);

}  // namespace blomers::foreign
