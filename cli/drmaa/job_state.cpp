#include "cli/drmaa/job_state.hpp"

#include <fmt/core.h>

#include <csignal>

#include "core/json.hpp"
#include "protocol/drmaa/drmaa.h"

namespace blomers::drmaa {
namespace {

ExitCause cause_of(const Json& attempt) {
  if (!attempt.contains("started")) return {};
  const std::optional<int> exit = optional_member<int>(attempt, "exit");
  // As in a shell, a command that exits with 128 + N cannot be told from one that signal N ended.
  if (exit > 128 && exit < 128 + NSIG) return {.signal = *exit - 128};
  return exit && attempt.at("outcome") == "exited" ? ExitCause{.exit_status = exit}
                                                   : ExitCause{.signal = SIGTERM};
}

/// With Grid Engine's names, which most clients know.
std::vector<std::string> usage_of(const Json& job, const Json& attempt) {
  std::vector<std::string> usage;
  const auto add = [&](const char* name, const Json& value) {
    if (value.is_number()) usage.push_back(fmt::format("{}={:.4f}", name, value.get<double>()));
  };
  add("submission_time", member(job, "submitted"));
  add("start_time", member(attempt, "started"));
  add("end_time", member(job, "ended"));
  add("ru_wallclock", member(attempt, "real_seconds"));
  add("cpu", member(attempt, "cpu_seconds"));
  add("maxvmem", member(attempt, "memory_bytes"));
  add("exit_status", member(attempt, "exit"));
  return usage;
}

}  // namespace

ExitCause ExitCause::decode(int status) {
  const std::optional<int> number = status & 0xff;
  return {status >> 8 == 1 ? number : std::nullopt, status >> 8 == 2 ? number : std::nullopt};
}

JobState state_of(const Json& job) {
  const Json& runs = job.at("runs");
  const Json attempt = runs.empty() ? Json::object() : runs.back().value("last", Json::object());
  if (attempt.value("outcome", "") == "running") {
    if (!attempt.contains("started")) return {DRMAA_PS_QUEUED_ACTIVE};
    return {.state = attempt.value("frozen", false) ? DRMAA_PS_SYSTEM_SUSPENDED : DRMAA_PS_RUNNING,
            .node = attempt.at("nodes").at(0)};
  }
  if (job.contains("ended")) {
    const ExitCause cause = attempt.empty() && job.at("state") == "done" ? ExitCause{0} : cause_of(attempt);
    return {cause.exit_status == 0 ? DRMAA_PS_DONE : DRMAA_PS_FAILED, cause, usage_of(job, attempt)};
  }
  if (job.at("state") == "held")
    return {job.value("awaits_jobs", false) ? DRMAA_PS_USER_SYSTEM_ON_HOLD : DRMAA_PS_USER_ON_HOLD};
  if (job.value("awaits_jobs", false)) return {DRMAA_PS_SYSTEM_ON_HOLD};
  return {job.value("running", 0) > 0 && attempt.empty() ? DRMAA_PS_RUNNING : DRMAA_PS_QUEUED_ACTIVE};
}

}  // namespace blomers::drmaa
