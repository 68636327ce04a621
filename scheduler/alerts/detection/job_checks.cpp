#include "scheduler/alerts/detection/job_checks.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/text.hpp"
#include "scheduler/alerts/detection/node_checks.hpp"

namespace blomers::alerts {
namespace {

using JobState = JobReading::State;

std::string owned(const JobReading& job, const std::string& words) {
  return job.user.empty() ? words : fmt::format("of {} {}", printable(job.user), words);
}

std::string end_reason(JobState state) {
  if (state == JobState::done) return "the job has ended after its deadline";
  if (state == JobState::failed) return "the job has failed";
  return state == JobState::cancelled ? "the job was cancelled" : "the job is no longer at this site";
}

}  // namespace

void JobChecks::check(const JobReading& job, const std::set<std::string>& down_nodes, const Round& round) {
  follow_nodes(job, down_nodes, round.now);
  if (job.state == JobState::queued) {
    check_deadline(job, round);
    check_start(job, round);
    check_stuck(job, round);
  } else {
    check_end(job, round);
  }
  conditions.end_round(round);
}

/// A job may lose its tasks some time before their node is seen to be down.
void JobChecks::follow_nodes(const JobReading& job, const std::set<std::string>& down_nodes, Instant now) {
  constexpr Seconds memory{60};
  for (const std::string& node : job.nodes) used_nodes_[node] = now;
  if (!down_nodes.contains(lost_node_)) lost_node_.clear();
  for (const auto& [node, when] : used_nodes_) {
    if (lost_node_.empty() && down_nodes.contains(node)) lost_node_ = node;
  }
  std::erase_if(used_nodes_, [&](const auto& entry) { return now - entry.second > memory; });
}

Violation JobChecks::violation_of(const JobReading& job, Severity severity, const std::string& words,
                                  std::string_view cause, std::string alike) const {
  Violation violation{{Kind::job, job.name, std::to_string(job.id)},
                      "",
                      severity,
                      fmt::format("the job {} {}", in_quotes(job.label), words),
                      {fmt::format("job {} {}", job.id, cause)},
                      {std::move(alike)}};
  if (cause == "plan" && !lost_node_.empty()) violation.causes.push_back(node_down_cause(lost_node_));
  return violation;
}

void JobChecks::check_deadline(const JobReading& job, const Round& round) {
  if (!job.deadline) return conditions.close(round, deadline_rule, "the job no longer has a deadline");
  if (!job.planned) return;
  const bool late = !job.expected_end || job.expected_end > job.deadline;
  const bool at_risk = late || job.cautious_end > job.deadline;
  const auto describe = [&] {
    const std::optional<Timestamp> end = late ? job.expected_end : job.cautious_end;
    const std::string words =
        end ? fmt::format("{} end {} after its deadline", late ? "is expected to" : "may",
                          format_duration(*end - job.deadline.value_or(*end)))
            : "has a deadline, and a task that fits on no node";
    return violation_of(job, late ? Severity::critical : Severity::warning, words, "plan",
                        job.misfit.empty() ? "late " + job.user : "misfit " + job.misfit);
  };
  conditions.observe(round, {deadline_rule, "", round.rules.deadline_hold},
                     at_risk ? Verdict::bad : Verdict::good, describe);
}

void JobChecks::check_start(const JobReading& job, const Round& round) {
  if (job.held) return conditions.close(round, cannot_start_rule, "the job is held");
  if (!job.planned) return;
  const auto describe = [&] {
    if (!job.misfit.empty())
      return violation_of(job, Severity::warning, owned(job, "cannot start: " + job.misfit), "plan",
                          "misfit " + job.misfit);
    return violation_of(job, Severity::warning, owned(job, "cannot start: it has no dispatcher"),
                        "dispatcher", "dispatcher " + job.user);
  };
  const bool is_blocked = !job.misfit.empty() || job.lacks_dispatcher;
  // A job that runs has no use for a wait to see whether it can.
  const Seconds hold = is_blocked || job.nodes.empty() ? round.rules.blocked_hold : Seconds{0};
  conditions.observe(round, {cannot_start_rule, "", hold}, is_blocked ? Verdict::bad : Verdict::good,
                     describe);
}

void JobChecks::check_stuck(const JobReading& job, const Round& round) {
  const auto describe = [&] {
    const std::string words = fmt::format("has {} that only its absent dispatcher on {} can finish",
                                          counted(job.stuck_tasks, "task"), printable(job.stuck_host));
    return violation_of(job, Severity::warning, owned(job, words), "dispatcher", "dispatcher " + job.user);
  };
  conditions.observe(round, {stuck_rule, "", round.rules.down_hold},
                     job.stuck_tasks > 0 ? Verdict::bad : Verdict::good, describe);
}

void JobChecks::check_end(const JobReading& job, const Round& round) {
  if (job.state == JobState::done) {
    for (const std::string_view rule : {cannot_start_rule, stuck_rule, job_failed_rule})
      conditions.resolve(rule);
    if (job.ended <= job.deadline) conditions.resolve(deadline_rule);
  }
  for (const std::string_view rule : {deadline_rule, cannot_start_rule, stuck_rule})
    conditions.close(round, rule, end_reason(job.state));
  if (job.failure.empty()) {
    return conditions.close(round, job_failed_rule,
                            job.state == JobState::failed ? "it is no longer recent" : end_reason(job.state));
  }
  const std::string occurrence = "failed at " + format_timestamp(job.ended);
  if (const Violation* earlier = conditions.find(job_failed_rule);
      earlier && earlier->condition != occurrence)
    conditions.close(round, job_failed_rule, "the job has failed again");
  conditions.observe(round, {job_failed_rule, "", Seconds{0}, occurrence}, Verdict::bad, [&] {
    return violation_of(job, Severity::warning, owned(job, "has failed: " + job.failure), occurrence,
                        "failed " + job.user);
  });
}

}  // namespace blomers::alerts
