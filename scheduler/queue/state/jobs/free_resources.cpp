#include "scheduler/queue/state/jobs/free_resources.hpp"

#include <algorithm>

namespace blomers::queue {
namespace {

int amount_of(const model::Resources& resources, const std::string& name) {
  const auto found = resources.find(name);
  return found != resources.end() ? found->second : 0;
}

}  // namespace

FreeResources::FreeResources(const Queue& queue, const model::Pool& pool, Timestamp now)
    : pool_(pool), now_(now) {
  for (const QueuedJob* job : queue.running_jobs()) held_.add(job->holdings());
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
  if (const auto found = held_.by_node.find(node.name); found != held_.by_node.end()) held = found->second;
  const bool resources_suffice = std::ranges::all_of(demand.resources, [&](const auto& wanted) {
    const auto& [name, amount] = wanted;
    const bool shared = pool_.resources.contains(name);
    return amount + amount_of((shared ? held_.in_pool : held).resources, name) <=
           amount_of(shared ? pool_.resources : node.resources, name);
  });
  held.add(demand);
  const model::Sizes limit = offered(node, span);
  return resources_suffice && held.sizes.cores <= limit.cores && held.sizes.memory <= limit.memory &&
         held.sizes.disk <= limit.disk;
}

void FreeResources::take(const std::vector<std::string>& nodes, const Demand& demand, int times) {
  held_.add(nodes, demand, times);
}

int FreeResources::cores_held(const std::string& node) const {
  const auto found = held_.by_node.find(node);
  return found != held_.by_node.end() ? found->second.sizes.cores : 0;
}

}  // namespace blomers::queue
