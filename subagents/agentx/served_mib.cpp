#include "subagents/agentx/served_mib.hpp"

#include <algorithm>
#include <utility>

namespace blomers::snmp {
namespace {

constexpr std::size_t most_bulk_varbinds = 1000;

/// The first value in `range`, or else its start with `end_of_view`.
Varbind first_in(OrderedValues& values, const SearchRange& range) {
  if (range.includes_start) {
    if (Value value = values.get(range.start); value.exists()) return {range.start, std::move(value)};
  }
  std::optional<Varbind> found = values.after(range.start);
  if (found && (range.end.empty() || found->name < range.end)) return *std::move(found);
  return {range.start, {Type::end_of_view}};
}

std::vector<Varbind> get_bulk(OrderedValues& values, const AgentxMessage& request) {
  std::vector<SearchRange> ranges = request.ranges;
  const std::size_t non_repeater_count =
      std::min<std::size_t>(std::max(request.non_repeater_count, 0), ranges.size());
  std::vector<Varbind> found;
  for (std::size_t i = 0; i < non_repeater_count; ++i) found.push_back(first_in(values, ranges[i]));
  bool more = true;
  for (int round = 0; round < request.repetitions && more && found.size() < most_bulk_varbinds; ++round) {
    more = false;
    for (std::size_t i = non_repeater_count; i < ranges.size(); ++i) {
      const Varbind& varbind = found.emplace_back(first_in(values, ranges[i]));
      ranges[i].start = varbind.name;
      ranges[i].includes_start = false;
      more = more || varbind.value.exists();
    }
  }
  return found;
}

}  // namespace

std::vector<Varbind> answer_get(OrderedValues& values, const AgentxMessage& request) {
  if (request.kind == AgentxMessage::Kind::get_bulk) return get_bulk(values, request);
  std::vector<Varbind> found;
  found.reserve(request.ranges.size());
  for (const SearchRange& range : request.ranges) {
    found.push_back(request.kind == AgentxMessage::Kind::get ? Varbind{range.start, values.get(range.start)}
                                                             : first_in(values, range));
  }
  return found;
}

}  // namespace blomers::snmp
