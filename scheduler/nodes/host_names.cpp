#include "scheduler/nodes/host_names.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace blomers::nodes {
namespace {

bool may_be_one_host(std::string_view first, std::string_view second) {
  if (first.size() > second.size()) std::swap(first, second);
  return equals_ignoring_case(first, second.substr(0, first.size())) &&
         (first.size() == second.size() || second[first.size()] == '.');
}

}  // namespace

bool is_host(const NodeRegistry& registry, const std::string& node, const std::string& host,
             bool host_runs_scheduler) {
  if (equals_ignoring_case(node, host)) return true;
  const LiveNode* live = registry.find(node);
  if (host_runs_scheduler && live != nullptr && has_loopback_agent(*live)) return true;
  return may_be_one_host(node, host) && std::ranges::none_of(registry.nodes(), [&](const LiveNode* other) {
           return other != live && may_be_one_host(other->name, host);
         });
}

}  // namespace blomers::nodes
