#include "core/error.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace blomers {
namespace {

std::string with_place(const Location& where, const std::string& cause) {
  if (where.file.empty()) return cause;
  if (where.line == 0) return fmt::format("{}: {}", where.file, cause);
  return fmt::format("{}:{}: {}", where.file, where.line, cause);
}

}  // namespace

InputError::InputError(Location where, const std::string& cause)
    : Error(with_place(where, cause)), where_(std::move(where)), cause_(cause) {}

std::string errno_text(int code) {
  return std::generic_category().message(code);
}

void throw_errno(std::string_view doing) {
  const int code = errno;
  throw Error(fmt::format("{}: {}", doing, errno_text(code)));
}

}  // namespace blomers
