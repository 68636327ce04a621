#include "core/log.hpp"

#include <cstdio>
#include <cstdlib>

#include "core/clock.hpp"
#include "core/text.hpp"

namespace blomers::log {
namespace {

std::string_view label_of(Level level) {
  if (level == Level::error) return "error: ";
  return level == Level::warning ? "warning: " : "";
}

}  // namespace

void write(Level level, std::string_view message) {
  // The journal stamps each line itself, and reads its level from a prefix.
  static const bool to_journal = std::getenv("JOURNAL_STREAM") != nullptr;
  const std::string line = to_journal ? fmt::format("<{}>{}\n", static_cast<int>(level), printable(message))
                                      : fmt::format("{} {}{}\n", format_timestamp(system_clock().utc()),
                                                    label_of(level), printable(message));
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace blomers::log
