#include "cli/slurm/invocation.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "core/version.hpp"

namespace blomers::slurm {

Invocation::Invocation(std::string name, Words arguments)
    : name_(std::move(name)), words_(std::move(arguments)), line_(name_, ""), session_(line_.root()) {}

cli::BatchQueue& Invocation::queue() {
  if (!queue_) queue_.emplace(session_, std::filesystem::read_symlink("/proc/self/exe"));
  return *queue_;
}

bool Invocation::explain(const Options& options, std::string_view usage) const {
  if (options.has("version")) {
    // Tools take the second word as the version whose behaviour they can expect.
    fmt::print("slurm 22.05.8\n");
    fmt::print(stderr, "{}: this is blomers {}, which follows that version\n", name_, product_version());
    return true;
  }
  if (!options.has("help usage")) return false;
  fmt::print(
      "Usage: {} {}\n\nThis {} is part of blomers. Its manual has the details, in "
      "reference/slurm-commands.md.\n",
      name_, usage, name_);
  return true;
}

void Invocation::report_error(std::string_view message) const {
  fmt::print(stderr, "{}: error: {}\n", name_, message);
}

void Invocation::warn(const Words& warnings) const {
  for (const std::string& warning : warnings) fmt::print(stderr, "{}: warning: {}\n", name_, warning);
}

std::string variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace blomers::slurm
