#include "dispatch/engines/slurm/batch_job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>

#include "core/text.hpp"

namespace blomers::dispatch {
namespace {

bool mentions(std::string_view text, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(
      phrases, [&](std::string_view each) { return text.find(each) != std::string_view::npos; });
}

}  // namespace

bool BatchJob::is_pending() const {
  return state == "PENDING" || mentions(state, {"HOLD", "SPECIAL_EXIT"});
}

bool BatchJob::has_ended() const {
  return state == "COMPLETED" || state == "FAILED" || verdict();
}

bool BatchJob::can_never_start() const {
  if (!is_pending() && state != "FAILED") return false;
  // A limit on one job, unlike one on all of a user's jobs, does not lift when others end.
  const std::string_view code = std::string_view(reason).substr(0, reason.find(','));
  return mentions(code, {"PartitionTimeLimit", "PartitionNodeLimit", "PartitionConfig", "BadConstraints",
                         "InvalidAccount", "InvalidQOS", "NotAllowed", "not permitted", "NeverSatisfied",
                         "MaxMemPerLimit", "PerJob", "PerNode", "QOSMin", "ReservationDeleted"}) &&
         !mentions(code, {"Grp"});
}

std::optional<Status> BatchJob::verdict() const {
  const auto ended = [this](Outcome outcome, const std::string& cause) {
    return Status{.outcome = outcome, .message = fmt::format("its Slurm job {} {}", id, cause)};
  };
  if (state == "TIMEOUT")
    return ended(Outcome::time_limit,
                 fmt::format("reached its limit of {} in the partition {}", time_limit, partition));
  if (state == "DEADLINE") return ended(Outcome::time_limit, "reached its deadline");
  if (state == "OUT_OF_MEMORY") return ended(Outcome::memory_limit, "passed its memory; give the task more");
  if (state == "NODE_FAIL" || state == "BOOT_FAIL")
    return ended(Outcome::lost, "ended because a node failed");
  if (state == "PREEMPTED") return ended(Outcome::lost, "was pre-empted");
  if (state == "CANCELLED") return ended(Outcome::error, "was cancelled");
  return std::nullopt;
}

std::vector<std::string> list_jobs_command() {
  // Without --all, the jobs in hidden partitions are left out.
  return {"squeue", "--me", "--all", "--noheader", "--states=all", "--sort=i", "--format=%j|%i|%T|%P|%l|%r"};
}

std::map<std::string, BatchJob> parse_batch_jobs(std::string_view text) {
  std::map<std::string, BatchJob> jobs;
  for (const std::string_view line : split(text, "\n")) {
    const std::vector<std::string_view> pieces = split(line, "|");
    if (pieces.size() < 6) continue;
    const std::vector<std::string> fields(pieces.begin(), pieces.end());
    const BatchJob job{fields[1], fields[2], fields[3], fields[4], fields[5]};
    const auto [entry, added] = jobs.emplace(fields[0], job);
    if (!added && entry->second.has_ended() && !job.has_ended()) entry->second = job;
  }
  return jobs;
}

SlurmFailure classify_failure(int exit_status, std::string_view errors) {
  if (mentions(errors, {"connect failure", "MaxSubmit", "GrpSubmit", "temporarily", "standby mode"}))
    return SlurmFailure::try_later;
  constexpr int killed = 128;
  return exit_status > killed ||
                 mentions(errors, {"timed out", "Unable to contact", "Zero Bytes", "Unexpected message"})
             ? SlurmFailure::in_doubt
             : SlurmFailure::refused;
}

}  // namespace blomers::dispatch
