#include "scheduler/queue/methods/pause_findings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"

namespace blomers::service {
namespace {

constexpr std::size_t most_paused_nodes = 5;

explain::Finding frozen_finding(const std::vector<const Attempt*>& frozen, const nodes::LiveNode* node,
                                bool restartable) {
  const Attempt& first = *frozen.front();
  const std::optional<reports::Pause> pause = node != nullptr ? node->owner_state.pause : std::nullopt;
  explain::Finding finding{
      "paused",
      "",
      fmt::format(
          "has {} frozen, such as {}, since node {} is paused {}; frozen time counts toward no time limit",
          counted(frozen.size(), "task"), printable(first.task), printable(first.nodes.front()),
          describe(pause.value_or(reports::Pause{}))),
      restartable ? "" : R"(restartable="true" lets such a task move to another node)",
      {{"tasks", static_cast<double>(frozen.size())}, {"paused", first.latest.paused.count()}},
      {first.nodes.front()}};
  if (pause && pause->until) finding.numbers["until"] = unix_seconds(*pause->until);
  return finding;
}

bool is_large_enough(const model::Sizes& node, const model::Job& job) {
  return std::ranges::any_of(job.tasks, [&](const model::Task& task) {
    return task.cores <= node.cores && task.memory <= node.memory;
  });
}

}  // namespace

PauseFindings::PauseFindings(const queue::Queue& queue, const Attempts& attempts, nodes::LivePool& pool,
                             queue::JobId id) {
  const queue::QueuedJob* job = queue.find(id);
  if (job == nullptr) return;
  has_waiting_tasks_ = job->task_count() > job->running() + job->done();
  std::map<std::string, std::vector<const Attempt*>> frozen;
  bool is_any_thawed = false;
  for (const AttemptId attempt_id : attempts.of_job(id)) {
    const Attempt& attempt = *attempts.find(attempt_id);
    if (attempt.uncollected) continue;
    if (attempt.latest.frozen) frozen[attempt.nodes.front()].push_back(&attempt);
    is_any_thawed |= !attempt.latest.frozen;
  }
  is_all_frozen_ = !frozen.empty() && !is_any_thawed;
  for (const auto& [node, those] : frozen) {
    if (of_tasks_.size() == most_paused_nodes) break;
    of_tasks_.push_back(frozen_finding(those, pool.registry().find(node),
                                       job->task(those.front()->task)->execution.restartable));
  }
  for (const nodes::LiveNode* node : pool.registry().nodes()) {
    const std::optional<reports::Pause> pause = node->pause();
    if (pause && !frozen.contains(node->name) && paused_.size() < most_paused_nodes && node->capacity &&
        is_large_enough(node->capacity->total, job->job()))
      paused_[node->name] = describe(*pause);
  }
}

void PauseFindings::add_to(explain::Explanation& explanation) const {
  std::vector<explain::Finding> findings = of_tasks_;
  for (const auto& [node, cause] : paused_) {
    if (!has_waiting_tasks_ || explanation.state == "starting") break;
    findings.push_back({.kind = "paused",
                        .text = fmt::format("cannot use node {}, which is paused {}", printable(node), cause),
                        .nodes = {node}});
  }
  explain::add_causes(explanation, findings);
  if (is_all_frozen_ && explanation.state == "running") explanation.summary += ", but is frozen for now";
}

}  // namespace blomers::service
