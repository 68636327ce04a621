// Text for a POSIX shell, in which users' words stay text.
#pragma once

#include <string>
#include <string_view>

namespace blomers {

/// One word that the shell passes on unchanged. It has quotes only if it needs them.
std::string quoted_word(std::string_view text);
/// The same, always in quotes, so that it is never a keyword or part of an assignment.
std::string single_quoted(std::string_view text);

/// Whether a shell can have a variable of this name.
bool is_shell_name(std::string_view name);

}  // namespace blomers
