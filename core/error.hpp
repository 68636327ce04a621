// The errors that blomers throws, and the exit status that each one means.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace blomers {

enum class ExitStatus { done = 0, failed = 1, bad_input = 2, incomplete_plan = 3 };

/// Something failed that the user's input did not cause. The message says what, and what to do.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A place in a user's file. A line of 0 means the file as a whole.
struct Location {
  std::string file;
  int line = 0;
};

/// The user's file, argument or request is wrong. With a place, it reads "file:line: cause".
class InputError : public Error {
 public:
  explicit InputError(const std::string& cause) : Error(cause), cause_(cause) {}
  InputError(Location where, const std::string& cause);

  const Location& where() const { return where_; }
  const std::string& cause() const { return cause_; }

 private:
  Location where_;
  std::string cause_;
};

/// The system's message for an errno value.
std::string errno_text(int code);

/// Throws an Error that reads "`doing`: the text of errno".
[[noreturn]] void throw_errno(std::string_view doing);

}  // namespace blomers
