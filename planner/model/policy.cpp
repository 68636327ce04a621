#include "planner/model/policy.hpp"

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

}  // namespace blomers::model
