#include "planner/model/problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers::model {
namespace {

constexpr std::array<std::string_view, 6> policy_names{"earliest-end", "fewest-late", "shortest-wait",
                                                       "even-load",    "packing",     "least-slowdown"};

}  // namespace

std::string_view policy_name(Policy policy) {
  return policy_names.at(static_cast<std::size_t>(policy));
}

Policy parse_policy(std::string_view name) {
  std::string spelling = to_lower(trim(name));
  std::ranges::replace(spelling, '_', '-');
  const auto* const found = std::ranges::find(policy_names, spelling);
  if (found != policy_names.end()) return static_cast<Policy>(found - policy_names.begin());
  throw InputError(fmt::format("{} is not a policy: choose from {}{}", in_quotes(name),
                               fmt::join(policy_names, ", "), did_you_mean(spelling, policy_names)));
}

Time Problem::duration(Index task, Index node) const {
  if (tasks[task].durations == none) return tasks[task].estimate / nodes[node].speed;
  const std::vector<Index>& set = node_set_of(task).nodes;
  const auto place = set.size() == nodes.size() ? node : std::ranges::lower_bound(set, node) - set.begin();
  return durations[tasks[task].durations + place];
}

Time Problem::duration(Index task, Index node, double cores) const {
  return duration(task, node) * core_scaling(shape_of(task), cores);
}

Time Problem::transfer_time(double bytes, Index from, Index to) const {
  if (from == to || bytes <= 0) return 0;
  const Link link = links.empty() ? Link{} : links[nodes[from].site * site_count + nodes[to].site];
  return link.latency + bytes / std::min({nodes[from].bandwidth, nodes[to].bandwidth, link.bandwidth});
}

double core_scaling(const Problem::Shape& shape, double cores) {
  if (shape.demand.empty() || cores <= shape.demand[0]) return 1;
  return shape.serial + (1 - shape.serial) * shape.demand[0] / cores;
}

}  // namespace blomers::model
