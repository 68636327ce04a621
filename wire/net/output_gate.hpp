// Output commit: what a loop sends is held back until the changes made before it are replicated.
#pragma once

#include <cstdint>
#include <unordered_set>

namespace blomers::wire {

class Stream;

/// Positions count along a log of changes, and only grow. The gate is open until it is first told to hold.
class OutputGate {
 public:
  using Position = std::uint64_t;

  /// What is written from now on waits until `position` has been released.
  void hold_until(Position position);
  /// Sends what waited for no more than `position`.
  void release(Position position);

  bool is_open() const { return released_ >= awaited_; }

 private:
  friend class Stream;

  Position awaited_ = 0;
  Position released_ = 0;
  std::unordered_set<Stream*> holding_;
};

}  // namespace blomers::wire
