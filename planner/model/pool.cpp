#include "planner/model/pool.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "planner/model/gpu_supply.hpp"

namespace blomers::model {
namespace {

std::int64_t offered_amount(std::int64_t total, std::int64_t used, double share) {
  // The margin keeps 30% of 10 cores from being 2.999... and so 2.
  const auto allowed =
      share >= 1 ? total : static_cast<std::int64_t>(static_cast<double>(total) * share + 1e-6);
  return std::max<std::int64_t>(0, std::min(allowed, total - used));
}

std::shared_ptr<const Software> software_of_both(const std::shared_ptr<const Software>& measured,
                                                 const std::shared_ptr<const Software>& written) {
  if (!measured || !written) return measured ? measured : written;
  auto both = std::make_shared<Software>(*measured);
  both->versions.insert(written->versions.begin(), written->versions.end());
  return both;
}

void apply_entry(const NodeEntry& entry, Node& node) {
  node.site = entry.site.value_or(node.site);
  node.speed = entry.speed.value_or(node.speed);
  node.total = {entry.cores.value_or(node.total.cores), entry.memory.value_or(node.total.memory),
                entry.disk.value_or(node.total.disk)};
  node.software = software_of_both(node.software, entry.software);
  for (const auto& [name, amount] : entry.resources) node.resources[name] = amount;
  declare_gpus(entry, node);
  node.rules = entry.rules;
  if (entry.drained && node.unavailable.empty()) node.unavailable = "drained";
}

}  // namespace

Sizes offered(const Node& node) {
  return offered(node, node.used_by_others);
}

Sizes offered(const Node& node, const Sizes& used) {
  const double share = node.rules.share;
  return {static_cast<int>(offered_amount(node.total.cores, used.cores, share)),
          {offered_amount(node.total.memory.count, used.memory.count, share)},
          {offered_amount(node.total.disk.count, used.disk.count, share)}};
}

std::optional<BytesPerSecond> Network::bandwidth(std::string_view from, std::string_view to) const {
  for (const Link& link : links) {
    if ((link.from == from && link.to == to) || (link.from == to && link.to == from)) return link.bandwidth;
  }
  return from == to ? within_sites : between_sites;
}

Pool make_pool(const PoolFile& file) {
  Pool pool{.resources = file.resources, .network = file.network, .quotas = file.quotas};
  pool.nodes.reserve(file.nodes.size());
  for (const NodeEntry& entry : file.nodes) apply_entry(entry, pool.nodes.emplace_back(Node{entry.name}));
  return pool;
}

void lay_over(const PoolFile& file, Pool& measured) {
  std::unordered_map<std::string_view, const NodeEntry*> entries;
  for (const NodeEntry& entry : file.nodes) entries.emplace(entry.name, &entry);
  for (Node& node : measured.nodes) {
    if (const auto found = entries.find(node.name); found != entries.end()) apply_entry(*found->second, node);
  }
  for (const auto& [name, amount] : file.resources) measured.resources[name] = amount;
  measured.network = file.network;
  measured.quotas = file.quotas;
}

}  // namespace blomers::model
