// Builds commands for /bin/sh in which a file's words stay text.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace blomers::foreign {

/// Stands within a word for a number that is known only when the task runs. `arithmetic` is the shell's.
/// `conversion` is printf's. The marks are control characters, which the reader of HTCondor's files lets no
/// text hold.
std::string runtime_number(std::string_view arithmetic, std::string_view conversion = "%d");
bool has_runtime_number(std::string_view text);

/// Puts the `value` of each run-time number's arithmetic in its place.
std::string with_numbers_replaced(std::string_view text,
                                  const std::function<std::int64_t(const std::string&)>& value);

/// `text` as the shell's arithmetic, if it is made of whole numbers, run-time numbers and operators; else
/// empty.
std::string as_arithmetic(std::string_view text);

/// As `quoted_word`, but with its run-time numbers worked out.
std::string word_with_numbers(std::string_view text);

struct Invocation {
  std::string program;
  std::vector<std::string> arguments;
  std::string input;
  std::string output;
  std::string errors;
};

using Quoting = std::string (*)(std::string_view);

/// " a b", and " <in >out 2>err".
std::string arguments_text(const Invocation& call, Quoting quote);
std::string redirections_text(const Invocation& call, Quoting quote);

/// The whole call, of literal words.
std::string command_text(const Invocation& call);

}  // namespace blomers::foreign
