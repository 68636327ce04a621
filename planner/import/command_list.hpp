// Tells a script or a file of commands from a job file, and reads the commands.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace blomers::foreign {

enum class InputKind {
  job_file,  ///< whatever `read_job_file` is to read, or to refuse
  script,
  commands,
};

/// Text that is no job file is taken for commands only if half of its lines start with a word that
/// `is_program`, so that a stray file is never run. Throws an InputError for lines that depend on each other.
InputKind recognise_input(std::string_view text, const std::string& file,
                          const std::function<bool(const std::string& name)>& is_program);

/// One command a line, but for blank lines and comments. A backslash at a line's end continues it. Throws an
/// InputError with the file, the line and the cause.
std::vector<std::string> read_command_list(std::string_view text, const std::string& file);

}  // namespace blomers::foreign
