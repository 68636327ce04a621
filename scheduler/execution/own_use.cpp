#include "scheduler/execution/own_use.hpp"

#include <algorithm>

#include "reports/summary.hpp"

namespace blomers::service {
namespace {

constexpr Seconds slice_length{10};
/// That over which an agent measures its latest load. Its figure may be as old again.
constexpr Seconds latest_span{5};
constexpr Seconds window = reports::RecentWindow::length;

}  // namespace

OwnUseLog::Slice& OwnUseLog::slice_at(const std::string& node, Instant now) {
  track(node, now);
  std::deque<Slice>& slices = slices_[node];
  return slices.empty() || now - slices.back().from >= slice_length ? slices.emplace_back(Slice{now})
                                                                    : slices.back();
}

void OwnUseLog::add_cpu(const std::string& node, Seconds used, Instant now) {
  slice_at(node, now).cpu += std::max(used, Seconds{0});
  std::deque<Slice>& seconds = seconds_[node];
  if (seconds.empty() || now - seconds.back().from >= Seconds{0.5}) seconds.push_back({now});
  seconds.back().cpu += std::max(used, Seconds{0});
  while (now - seconds.front().from > 2 * latest_span) seconds.pop_front();
}

/// The most over any span that the agent's figure may be of.
double OwnUseLog::latest_cores(const std::deque<Slice>& seconds, Instant now) {
  Seconds most{0};
  for (auto first = seconds.begin(); first != seconds.end(); ++first) {
    Seconds used{0};
    for (auto each = first; each != seconds.end() && each->from - first->from < latest_span; ++each)
      used += each->cpu;
    if (now - first->from <= 2 * latest_span) most = std::max(most, used);
  }
  return most / latest_span;
}

void OwnUseLog::note_memory(const std::string& node, Bytes memory, Instant now) {
  Slice& slice = slice_at(node, now);
  slice.memory = std::max(slice.memory, memory);
}

void OwnUseLog::hold_gpus(std::span<const std::string> nodes, std::span<const std::vector<std::string>> gpus,
                          int times, Instant now) {
  for (std::size_t at = 0; at < std::min(nodes.size(), gpus.size()); ++at) {
    for (const std::string& id : gpus[at]) {
      GpuUse& use = gpus_[nodes[at]][id];
      use = {use.attempts + times, now};
    }
  }
}

std::set<std::string> OwnUseLog::gpus_on(const std::string& node, Instant now) const {
  constexpr Seconds lingering{3};
  std::set<std::string> ids;
  const auto found = gpus_.find(node);
  if (found == gpus_.end()) return ids;
  for (const auto& [id, use] : found->second) {
    if (use.attempts > 0 || now - use.changed < lingering) ids.insert(id);
  }
  return ids;
}

std::map<std::string, nodes::OwnUse> OwnUseLog::summarise(Instant now) {
  std::map<std::string, nodes::OwnUse> uses;
  for (auto& [node, slices] : slices_) {
    while (!slices.empty() && now - slices.front().from > window + slice_length) slices.pop_front();
    const Seconds span = std::clamp(now - tracked_since_.at(node), Seconds{1}, window);
    nodes::OwnUse& use = uses[node];
    use.latest_cores = latest_cores(seconds_[node], now);
    for (const Slice& slice : slices) {
      use.cores += slice.cpu / span;
      use.memory = std::max(use.memory, slice.memory);
    }
  }
  std::erase_if(slices_, [](const auto& entry) { return entry.second.empty(); });
  return uses;
}

}  // namespace blomers::service
