// What our tasks have lately used of each node, over the same span as the agents' statistics.
#pragma once

#include <deque>
#include <map>
#include <string>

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

  /// By node. One whose use has just aged away is given once more, as zero.
  std::map<std::string, nodes::OwnUse> summarise(Instant now);
  bool empty() const { return slices_.empty(); }

 private:
  struct Slice {
    Instant from;
    Seconds cpu{0};
    Bytes memory;
  };

  Slice& slice_at(const std::string& node, Instant now);

  std::map<std::string, std::deque<Slice>> slices_;
  std::map<std::string, Instant> tracked_since_;
};

}  // namespace blomers::service
