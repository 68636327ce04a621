#include "scheduler/history/pool_use.hpp"

#include <algorithm>

#include "planner/model/gpu_supply.hpp"

namespace blomers::service {
namespace {

/// One resource of one node.
struct NodeShares {
  double total = 0;
  double owners = 0;
  double jobs = 0;
  double allowed = 0;  ///< the most that our jobs may have
};

/// Our jobs come first, since what they hold is known, and what owners use is estimated.
void add_shares(UseShares& sum, const NodeShares& node) {
  const double jobs = std::clamp(node.jobs, 0.0, node.total);
  const double owners = std::clamp(node.owners, 0.0, node.total - jobs);
  const double idle = node.total - jobs - owners;
  const double free = std::clamp(node.allowed - jobs, 0.0, idle);
  sum.owners += owners;
  sum.jobs += jobs;
  sum.free += free;
  sum.unavailable += idle - free;
}

double in_bytes(Bytes size) {
  return static_cast<double>(size.count);
}

model::Node as_declared(const nodes::LiveNode& node, const model::NodeEntry* entry) {
  model::Node declared{.total = node.capacity->total};
  if (node.is_served(reports::Resource::gpu)) declared.gpus = node.gpu_offer.gpus();
  if (entry == nullptr) return declared;
  declared.total = {entry->cores.value_or(declared.total.cores),
                    entry->memory.value_or(declared.total.memory), entry->disk.value_or(declared.total.disk)};
  declared.rules.share = entry->rules.share;
  model::declare_gpus(*entry, declared);
  return declared;
}

NodeShares gpu_shares(std::span<const model::Gpu> gpus, const nodes::Held& held) {
  using enum model::Gpu::State;
  NodeShares shares{.jobs = static_cast<double>(held.unnamed_gpus)};
  for (const model::Gpu& gpu : gpus) {
    if (gpu.state == integrated) continue;
    const bool is_ours = held.gpu_ids.contains(gpu.id);
    ++shares.total;
    if (is_ours) ++shares.jobs;
    if (!is_ours && (gpu.state == busy || gpu.state == contended)) ++shares.owners;
    if (is_ours || gpu.state == offered) ++shares.allowed;
  }
  return shares;
}

}  // namespace

void PoolUse::add(const nodes::LiveNode& node, const model::NodeEntry* entry, const nodes::Held& held) {
  if (node.is_monitored() || !node.capacity) return;
  const model::Node declared = as_declared(node, entry);
  const model::Sizes allowed = model::offered(declared, {});
  const bool takes_work = node.unavailable.empty() && !node.in_drain && !node.owner_state.pause &&
                          (entry == nullptr || !entry->drained);
  const auto add_to = [&](UseShares& sum, NodeShares shares) {
    if (!takes_work) shares.allowed = 0;
    add_shares(sum, node.is_down ? NodeShares{shares.total} : shares);
  };
  add_to(cores, {static_cast<double>(declared.total.cores), node.capacity->busy_cores,
                 static_cast<double>(held.sizes.cores), static_cast<double>(allowed.cores)});
  // A task may use more memory than it asked for.
  add_to(memory,
         {in_bytes(declared.total.memory), in_bytes(node.capacity->busy_memory),
          in_bytes(held.tasks > 0 ? std::max(held.sizes.memory, node.own_use.memory) : held.sizes.memory),
          in_bytes(allowed.memory)});
  add_to(disk, {in_bytes(declared.total.disk), in_bytes(node.capacity->busy_disk), in_bytes(held.sizes.disk),
                in_bytes(allowed.disk)});
  add_to(gpus, gpu_shares(declared.gpus, held));
}

}  // namespace blomers::service
