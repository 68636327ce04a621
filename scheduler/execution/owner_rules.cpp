#include "scheduler/execution/owner_rules.hpp"

#include "protocol/orders/vacating.hpp"

namespace blomers::service {

void apply_node_policy(orders::Order& order, nodes::LivePool& pool, bool enforced) {
  const nodes::LiveNode* node = pool.registry().find(order.nodes.front());
  order.policy = {.yields = node == nullptr || !pool.is_dedicated(*node),
                  .cgroup = node != nullptr ? node->owner_state.cgroup : "",
                  .enforced = enforced};
  std::optional<Bytes>& limit = order.execution.memory_limit;
  if (enforced && order.memory.count > 0) limit = std::min(limit.value_or(order.memory), order.memory);
}

void stop_tasks_past_hours(Attempts& attempts, const queue::Queue& queue, const nodes::LivePool& pool,
                           Timestamp now) {
  for (auto& [id, attempt] : attempts.all()) {
    if (!attempt.started || attempt.presence == Presence::running || attempt.latest.frozen) continue;
    const model::NodeEntry* entry = pool.entry_for(attempt.nodes.front());
    const queue::QueuedJob* job = queue.find(attempt.job);
    if (entry == nullptr || job == nullptr || !job->task(attempt.task)->execution.restartable) continue;
    if (!closed_periods(entry->rules.hours, now, Seconds{0}).empty())
      attempts.stop(attempt, std::string(orders::vacated_message));
  }
}

std::vector<model::Period> closed_periods(const model::WeeklyHours& hours, Timestamp now, Seconds span) {
  constexpr Seconds over_a_week = std::chrono::days{8};
  if (hours.always()) return {};
  const std::vector<model::Period> open = hours.open_periods({now - over_a_week, now + span + over_a_week});
  std::vector<model::Period> closed;
  for (std::size_t at = 1; at < open.size(); ++at) {
    if (open[at].begin > now && open[at - 1].end <= now + span)
      closed.push_back({open[at - 1].end, open[at].begin});
  }
  return closed;
}

}  // namespace blomers::service
