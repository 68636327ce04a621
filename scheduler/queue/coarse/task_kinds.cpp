#include "scheduler/queue/coarse/task_kinds.hpp"

#include <algorithm>
#include <cmath>

namespace blomers::queue {
namespace {

/// No resource of a pool file has an empty name.
const std::string memory_row;

/// A GPU that is shared is not held whole.
bool is_counted(const model::Requirement& need) {
  return need.kind == model::Requirement::Kind::resource && !need.gpu.shared && need.amount > 0;
}

std::int64_t slots_on(const model::Node& node, const model::Task& task, const model::Pool& pool) {
  const model::Sizes sizes = model::offered(node);
  std::int64_t slots = sizes.cores / task.cores;
  if (task.memory.count > 0) slots = std::min(slots, sizes.memory.count / task.memory.count);
  if (task.disk.count > 0) slots = std::min(slots, sizes.disk.count / task.disk.count);
  for (const model::Requirement& need : task.needs) {
    if (!is_counted(need) || pool.resources.contains(need.names.front())) continue;
    if (const auto own = node.resources.find(need.names.front()); own != node.resources.end())
      slots = std::min<std::int64_t>(slots, own->second / need.amount);
  }
  return std::max<std::int64_t>(slots, 1);
}

model::Job specimen_of(const QueuedJob& job, std::size_t position) {
  const model::Task& task = job.job().tasks[position];
  return {.user = job.job().user,
          .tasks = {{.estimate = job.definition().copy_estimate(position),
                     .nodes = task.nodes,
                     .cores = task.cores,
                     .max_cores = task.cores,
                     .memory = task.memory,
                     .disk = task.disk,
                     .needs = task.needs}}};
}

}  // namespace

TaskKinds::TaskKinds(std::span<const QueuedJob* const> jobs, const PoolFor& pool_for) {
  std::vector<model::Job> specimens;
  std::vector<TaskKind*> kinds;
  for (const QueuedJob* job : jobs) {
    for (std::size_t position = 0; position < job->job().tasks.size(); ++position) {
      if (job->copies_left(position) == 0) continue;
      const auto [entry, added] = kinds_.try_emplace(job->definition().facts(position).demand_kind);
      if (!added) continue;
      specimens.push_back(specimen_of(*job, position));
      kinds.push_back(&entry->second);
    }
  }
  pool_ = pool_for(specimens);
  for (const model::Node& node : pool_.nodes) {
    if (!node.unavailable.empty()) continue;
    power_ += model::offered(node).cores * node.speed;
    has_closing_times_ |= !node.rules.hours.always() || !node.drains.empty() || !node.forecast.empty();
    totals_[memory_row] += static_cast<double>(model::offered(node).memory.count);
    for (const auto& [name, amount] : node.resources) totals_[name] += amount;
  }
  for (const auto& [name, amount] : pool_.resources) totals_[name] = amount;
  model::Matcher matcher(pool_);
  for (std::size_t at = 0; at < kinds.size(); ++at) *kinds[at] = describe(specimens[at], matcher);
}

template <class Key>
std::size_t TaskKinds::row_in(std::map<Key, std::size_t>& rows, const Key& key) {
  const auto [entry, added] = rows.try_emplace(key, row_count_);
  if (added) ++row_count_;
  return entry->second;
}

Claim TaskKinds::resource_claim(const std::string& name, double amount) {
  return {row_in(resource_rows_, name), amount / std::max(amount, totals_[name])};
}

TaskKind TaskKinds::describe(const model::Job& specimen, model::Matcher& matcher) {
  const model::Task& task = specimen.tasks.front();
  if (!matcher.obstacles(task, specimen.user, Seconds{0}).empty() ||
      !limits_.obstacles(specimen, task).empty())
    return {};
  const std::vector<model::Index> nodes = matcher.fitting_nodes(task, specimen.user, Seconds{0});
  if (nodes.empty()) return {};
  const auto [set, added] = node_set_numbers_.try_emplace(nodes, node_sets_.size());
  if (added) node_sets_.push_back(nodes);

  double slots = 0;
  double speeds = 0;
  for (const model::Index node : nodes) {
    const auto here = static_cast<double>(slots_on(pool_.nodes[node], task, pool_));
    slots += here;
    speeds += here * pool_.nodes[node].speed;
  }
  TaskKind kind{true, set->second, 1.0 * task.cores * task.nodes, speeds / slots};
  double width = std::max(1.0, std::floor(slots / task.nodes));
  std::vector<std::size_t> resource_rows;
  for (const model::Requirement& need : task.needs) {
    if (!is_counted(need)) continue;
    const std::string& name = need.names.front();
    const Claim claim =
        resource_claim(name, 1.0 * need.amount * (pool_.resources.contains(name) ? 1 : task.nodes));
    width = std::min(width, std::floor(1 / claim.part + 1e-9));
    kind.resources.push_back(claim);
    resource_rows.push_back(claim.row);
  }
  if (task.memory.count > 0)
    kind.resources.push_back(resource_claim(memory_row, static_cast<double>(task.memory.count) * task.nodes));
  const Similarity similarity{kind.node_set, resource_rows, std::ilogb(width), std::ilogb(kind.cores),
                              has_closing_times_ ? std::ilogb(task.estimate.count() + 1) / 2 : 0};
  kind.slots = {row_in(slot_rows_, similarity), 1 / width};
  return kind;
}

std::vector<Claim> TaskKinds::limits_of(const QueuedJob& job, std::size_t position) {
  const model::Task& task = job.job().tasks[position];
  std::vector<Claim> claims;
  if (pool_.quotas.empty() && job.job().max_running == 0 && task.max_running == 0 && task.category.empty())
    return claims;
  for (const auto& [limit, amount] : limits_.claims(job.job(), task, task.cores, task.memory)) {
    const bool can_bind = limit.is_quota() || job.waiting() + job.running() > limit.most;
    if (can_bind && amount > 0)
      claims.push_back({row_in(limit_rows_, limit), amount / std::max(amount, limit.most)});
  }
  return claims;
}

}  // namespace blomers::queue
