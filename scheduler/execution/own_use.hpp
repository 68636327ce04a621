// What our tasks have lately used of each node, over the same span as the agents' statistics.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/clock.hpp"
#include "scheduler/nodes/capacity.hpp"

namespace blomers::service {

/// A task's load stays in its node's mean for minutes after it has ended, so it must stay here as long.
class OwnUseLog {
 public:
  /// The node's statistics reach back at least to `now`.
  void track(const std::string& node, Instant now) { tracked_since_.try_emplace(node, now); }
  void add_cpu(const std::string& node, Seconds used, Instant now);
  /// What all of our tasks hold there at this moment.
  void note_memory(const std::string& node, Bytes memory, Instant now);

  /// An attempt takes these GPUs on these nodes, or gives them back if `times` is negative.
  void hold_gpus(std::span<const std::string> nodes, std::span<const std::vector<std::string>> gpus,
                 int times, Instant now);
  /// The IDs of those that our tasks hold, or held so lately that a report may still show it.
  std::set<std::string> gpus_on(const std::string& node, Instant now) const;

  /// By node. One whose use has just aged away is given once more, as zero.
  std::map<std::string, nodes::OwnUse> summarise(Instant now);
  bool empty() const { return slices_.empty(); }

 private:
  struct Slice {
    Instant from;
    Seconds cpu{0};
    Bytes memory;
  };

  struct GpuUse {
    int attempts = 0;
    Instant changed;
  };

  static double latest_cores(const std::deque<Slice>& seconds, Instant now);
  Slice& slice_at(const std::string& node, Instant now);

  std::map<std::string, std::deque<Slice>> slices_;
  std::map<std::string, std::deque<Slice>> seconds_;  ///< finer, and of the latest alone
  std::map<std::string, Instant> tracked_since_;
  std::map<std::string, std::map<std::string, GpuUse>> gpus_;  ///< by node and ID
};

}  // namespace blomers::service
