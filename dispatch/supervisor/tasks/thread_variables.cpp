#include "dispatch/supervisor/tasks/thread_variables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <span>

namespace blomers::dispatch {

void add_thread_variables(std::vector<std::string>& environment, int cores) {
  const auto is_set = [&](std::string_view name) {
    return std::getenv(std::string(name).c_str()) != nullptr ||
           std::ranges::any_of(environment, [&](std::string_view entry) {
             return entry.starts_with(name) && entry.substr(name.size()).starts_with('=');
           });
  };
  const auto add = [&](std::span<const std::string_view> names) {
    for (const std::string_view name : names) {
      if (!is_set(name)) environment.push_back(fmt::format("{}={}", name, cores));
    }
  };
  if (!is_set(openmp_variables.front())) add(openmp_variables);
  add(other_thread_variables);
}

std::string thread_variables_script(int cores) {
  const auto defaults = [cores](std::span<const std::string_view> names) {
    std::string line = "export";
    for (const std::string_view name : names) line += fmt::format(R"( {0}="${{{0}-{1}}}")", name, cores);
    return line;
  };
  return fmt::format("[ -n \"${{{}+set}}\" ] || {}\n{}\n", openmp_variables.front(),
                     defaults(openmp_variables), defaults(other_thread_variables));
}

}  // namespace blomers::dispatch
