#include "scheduler/queue/state/free_resources.hpp"

#include <algorithm>

namespace blomers::queue {
namespace {

int amount_of(const model::Resources& resources, const std::string& name) {
  const auto found = resources.find(name);
  return found != resources.end() ? found->second : 0;
}

}  // namespace

void Demand::add(const Demand& other, int times) {
  sizes.cores += times * other.sizes.cores;
  sizes.memory.count += times * other.sizes.memory.count;
  sizes.disk.count += times * other.sizes.disk.count;
  for (const auto& [name, amount] : other.resources) resources[name] += times * amount;
}

Demand demand_of(const QueuedJob& job, const std::string& copy, int cores) {
  const model::Task& task = *job.task(copy);
  Demand demand{{cores, scaled_memory(task.memory, job.retry_state(copy)), task.disk}};
  for (const model::Requirement& need : task.needs) {
    if (need.kind == model::Requirement::Kind::resource) demand.resources[need.names.front()] += need.amount;
  }
  return demand;
}

FreeResources::FreeResources(const Queue& queue, const model::Pool& pool, Timestamp now)
    : pool_(pool), now_(now) {
  for (const auto& [id, job] : queue.jobs()) {
    for (const std::string& copy : job.running_tasks()) {
      const Run& run = job.runs().at(copy);
      take(run.nodes, demand_of(job, copy, run.cores));
    }
  }
}

model::Sizes FreeResources::offered(const model::Node& node, Seconds span) const {
  model::Sizes most = node.used_by_others;
  for (const model::OutsideUse& use : node.forecast) {
    if (use.until <= now_) continue;
    most = {std::max(most.cores, use.used.cores), std::max(most.memory, use.used.memory),
            std::max(most.disk, use.used.disk)};
    if (use.until >= now_ + span) break;
  }
  return model::offered(node, most);
}

bool FreeResources::fits(const model::Node& node, const Demand& demand, Seconds span) const {
  Demand held;
  if (const auto found = held_.find(node.name); found != held_.end()) held = found->second;
  const bool resources_suffice = std::ranges::all_of(demand.resources, [&](const auto& wanted) {
    const auto& [name, amount] = wanted;
    const bool shared = pool_.resources.contains(name);
    return amount + amount_of((shared ? held_in_pool_ : held).resources, name) <=
           amount_of(shared ? pool_.resources : node.resources, name);
  });
  held.add(demand);
  const model::Sizes limit = offered(node, span);
  return resources_suffice && held.sizes.cores <= limit.cores && held.sizes.memory <= limit.memory &&
         held.sizes.disk <= limit.disk;
}

void FreeResources::take(const std::vector<std::string>& nodes, const Demand& demand, int times) {
  for (const std::string& node : nodes) held_[node].add(demand, times);
  held_in_pool_.add(demand, times);
}

int FreeResources::cores_held(const std::string& node) const {
  const auto found = held_.find(node);
  return found != held_.end() ? found->second.sizes.cores : 0;
}

}  // namespace blomers::queue
