#include "cli/output/job_table.hpp"

#include <fmt/core.h>

#include "cli/output/table.hpp"
#include "core/clock.hpp"
#include "core/json.hpp"

namespace blomers::cli {
namespace {

std::string end_of_job(const Json& job) {
  if (const auto ended = optional_member<double>(job, "ended"))
    return format_local_time(from_unix_seconds(*ended));
  const auto expected = optional_member<double>(job, "expected_end");
  if (!expected) return "-";
  const Timestamp end = from_unix_seconds(*expected);
  const Seconds left{std::ceil((end - system_clock().utc()).count())};
  return left > Seconds{0} ? fmt::format("{} (in {})", format_local_time(end), format_duration(left))
                           : format_local_time(end);
}

/// The time to the cautious end.
std::string cautious_end_of_job(const Json& job) {
  const auto cautious = optional_member<double>(job, "cautious_end");
  if (!cautious) return "-";
  return "in " +
         format_duration(Seconds{std::max(0.0, std::ceil(*cautious - unix_seconds(system_clock().utc())))});
}

std::string remark_on_job(const Json& job) {
  if (member(job, "state") == "unreadable") return "set aside";
  if (const int unplaced = job.value("unplaced", 0); unplaced > 0)
    return fmt::format("{} unplaced", unplaced);
  return job.value("late", false) ? "late" : "";
}

}  // namespace

std::string job_table(const Json& jobs) {
  Table table({">ID", "JOB", "USER", "STATE", ">DONE", "END", "CAUTIOUS", ""});
  bool needs_explaining = false;
  for (const Json& job : jobs) {
    const std::string done =
        job.contains("tasks") ? fmt::format("{}/{}", job.value("done", 0), job.value("tasks", 0)) : "-";
    table.add({dump_json(member(job, "id")), job.value("name", ""), job.value("user", ""),
               job.value("state", "accepted") + (job.contains("site") ? " at " + job.value("site", "") : ""),
               done, end_of_job(job), cautious_end_of_job(job), remark_on_job(job)});
    needs_explaining |= !job.contains("ended") && !remark_on_job(job).empty();
  }
  if (table.empty()) return "No jobs. Queue some with \"blomers submit FILE\".\n";
  return table.to_string() +
         (needs_explaining ? "\n\"blomers explain JOB\" says why, and what would help.\n" : "");
}

}  // namespace blomers::cli
