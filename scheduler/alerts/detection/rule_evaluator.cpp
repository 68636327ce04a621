#include "scheduler/alerts/detection/rule_evaluator.hpp"

#include <algorithm>
#include <utility>

#include "core/text.hpp"

namespace blomers::alerts {

void RuleEvaluator::restore(Violation& violation) {
  violation.id = ++last_id_;
  const Subject& subject = violation.subject;
  if (subject.kind == Kind::node) return nodes_[subject.id].conditions.restore(violation);
  if (subject.kind == Kind::site) return site_.restore(violation);
  jobs_[parse_number<std::int64_t>(subject.id).value_or(0)].conditions.restore(violation);
}

void RuleEvaluator::check(const NodeReading& node) {
  if (nodes_[node.id].check(node, round())) learners_.insert(node.id);
  if (node.down) {
    down_nodes_.insert(node.name);
  } else {
    down_nodes_.erase(node.name);
  }
}

std::vector<std::string> RuleEvaluator::forget_nodes(const std::function<bool(const std::string&)>& is_gone) {
  std::vector<std::string> gone;
  std::vector<const Violation*> violations;
  for (const auto& [id, checks] : nodes_) {
    if (!is_gone(id)) continue;
    gone.push_back(id);
    checks.conditions.list(violations);
  }
  for (const Violation* violation : violations) {
    closed_[violation->id] = "the node has left the pool";
    down_nodes_.erase(violation->subject.name);
  }
  for (const std::string& id : gone) {
    nodes_.erase(id);
    learners_.erase(id);
  }
  return gone;
}

void RuleEvaluator::check(std::span<const JobReading> jobs) {
  std::map<std::int64_t, JobChecks> unread = std::exchange(jobs_, {});
  for (const JobReading& job : jobs) {
    jobs_.insert(unread.extract(job.id));
    jobs_[job.id].check(job, down_nodes_, round());
  }
  std::erase_if(unread, [](const auto& entry) { return entry.second.conditions.empty(); });
  jobs_.merge(unread);
}

std::vector<std::int64_t> RuleEvaluator::watched_jobs() const {
  std::vector<std::int64_t> ids;
  for (const auto& [id, checks] : jobs_) {
    if (!checks.conditions.empty()) ids.push_back(id);
  }
  return ids;
}

void RuleEvaluator::raise(std::string_view rule, const Subject& site, const std::string& message) {
  site_.observe(round(), {rule}, Verdict::bad, [&] {
    return Violation{site, site.name, Severity::critical, message};
  });
}

Evaluation RuleEvaluator::take_evaluation() {
  site_.end_round(round());
  Evaluation evaluation{.closed = std::exchange(closed_, {})};
  site_.list(evaluation.violations);
  for (const auto& [id, checks] : nodes_) checks.conditions.list(evaluation.violations);
  for (const auto& [id, checks] : jobs_) checks.conditions.list(evaluation.violations);
  return evaluation;
}

std::vector<std::string> RuleEvaluator::take_learners(std::size_t most) {
  std::vector<std::string> taken;
  while (!learners_.empty() && taken.size() < most)
    taken.push_back(std::move(learners_.extract(learners_.begin()).value()));
  return taken;
}

}  // namespace blomers::alerts
