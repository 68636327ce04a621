// A service's log: one line an event, on standard error, from any thread.
#pragma once

#include <fmt/core.h>

#include <exception>
#include <string_view>
#include <utility>

namespace blomers::log {

enum class Level { error = 3, warning = 4, info = 6 };  // the numbers are syslog's

/// Writes one line, with control characters escaped, so that users' text cannot forge another.
void write(Level level, std::string_view message);

template <class... Args>
void error(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::error, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void warning(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::warning, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::info, fmt::format(format, std::forward<Args>(args)...));
}

/// Runs `work`, and logs what it throws. For the top of a thread, and for callbacks from C.
template <class Work>
void failures_of(const Work& work) {
  try {
    work();
  } catch (const std::exception& failure) {
    write(Level::error, failure.what());
  }
}

}  // namespace blomers::log
