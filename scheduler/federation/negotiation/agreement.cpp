#include "scheduler/federation/negotiation/agreement.hpp"

#include <array>

#include "core/error.hpp"
#include "core/text.hpp"

namespace blomers::federation {
namespace {

constexpr std::array<std::string_view, 6> stage_names{"proposed", "accepted", "returned",
                                                      "done",     "failed",   "cancelled"};

}  // namespace

std::string_view name_of(Stage stage) {
  return stage_names.at(static_cast<std::size_t>(stage));
}

Stage parse_stage(std::string_view name) {
  const auto* const found = std::ranges::find(stage_names, name);
  if (found == stage_names.end()) throw InputError(in_quotes(name) + " is not a stage of an agreement");
  return static_cast<Stage>(found - stage_names.begin());
}

}  // namespace blomers::federation
