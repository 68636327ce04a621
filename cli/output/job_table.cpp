#include "cli/output/job_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/output/table.hpp"
#include "core/clock.hpp"
#include "core/json.hpp"
#include "planner/explain/expected_end.hpp"
#include "protocol/orders/advice.hpp"

namespace blomers::cli {
namespace {

std::string end_of_job(const Json& job, const std::optional<explain::ExpectedEnd>& end) {
  if (const auto ended = optional_member<double>(job, "ended"))
    return format_local_time(from_unix_seconds(*ended));
  if (!end) return "-";
  return end->is_estimated() ? explain::clock_text(*end) : "no estimate yet";
}

std::string time_left_until(std::optional<explain::ExpectedEnd> end) {
  if (!end || end->basis == model::Basis::default_guess) return "-";
  if (end->is_estimated()) return explain::range_text(*end, system_clock().utc());
  end->optimistic = end->cautious;
  return "up to " + explain::range_text(*end, system_clock().utc());
}

std::vector<std::string> remarks_on_job(const Json& job) {
  std::vector<std::string> remarks;
  for (const char* count : {"unplaced", "stuck", "waiting"}) {
    if (const int tasks = job.value(count, 0); tasks > 0)
      remarks.push_back(fmt::format("{} {}", tasks, count));
  }
  if (const Json& after = member(job, "after"); !after.empty())
    remarks.push_back(after.size() == 1 ? "after job " + dump_json(after.front())
                                        : fmt::format("after {} jobs", after.size()));
  if (job.contains("held_tasks")) remarks.emplace_back("tasks on hold");
  if (job.value("late", false) && job.value("unplaced", 0) == 0) remarks.emplace_back("late");
  if (job.contains("memory_overruns")) remarks.emplace_back("used more memory than asked");
  return remarks;
}

}  // namespace

JobTable::JobTable() : table_({">ID", "JOB", "USER", "STATE", ">DONE", "END", "TIME LEFT", ""}) {}

void JobTable::add(const Json& jobs) {
  for (const Json& job : jobs) {
    const std::string done =
        job.contains("tasks") ? fmt::format("{}/{}", job.value("done", 0), job.value("tasks", 0)) : "-";
    const std::string state = job.value("state", "accepted");
    const std::optional<explain::ExpectedEnd> end = explain::expected_end_in(job);
    std::vector<std::string> remarks =
        state == "unreadable" ? std::vector<std::string>{"set aside"} : remarks_on_job(job);
    needs_explaining_ |= job.contains("memory_overruns") || (!remarks.empty() && !job.contains("ended"));
    if (!job.value("attended", true) && state != "held") {
      remarks.emplace_back("no dispatcher");
      undispatched_ =
          undispatched_ ? Owned{"JOB", "USER"} : Owned{dump_json(member(job, "id")), job.value("user", "")};
    }
    if (const auto backup = optional_member<double>(job, "restored")) {
      remarks.emplace_back("restored");
      backup_ = backup_.value_or(from_unix_seconds(*backup));
    }
    table_.add({std::to_string(job.value("id", std::int64_t{0})), job.value("name", ""),
                job.value("user", ""), state + (job.contains("site") ? " at " + job.value("site", "") : ""),
                done, end_of_job(job, end), time_left_until(end),
                fmt::format("{}", fmt::join(remarks, ", "))});
  }
}

void JobTable::add_at_top(const Json& jobs) {
  add(jobs);
  table_.move_to_top(jobs.size());
}

std::string JobTable::to_string() const {
  if (table_.empty()) return "No jobs. Queue some with \"blomers submit FILE\".\n";
  std::string notes;
  if (undispatched_)
    notes += fmt::format("A job with no dispatcher starts nothing: {}.\n",
                         orders::how_to_get_dispatcher(undispatched_->job, undispatched_->user));
  if (backup_) notes += fmt::format("Each job so marked {}.\n", orders::restore_warning(*backup_));
  if (needs_explaining_) notes += "\"blomers explain JOB\" says why, and what would help.\n";
  return table_.to_string() + (notes.empty() ? "" : "\n" + notes);
}

std::string job_table(const Json& jobs) {
  JobTable table;
  table.add(jobs);
  return table.to_string();
}

}  // namespace blomers::cli
