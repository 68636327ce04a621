// Shares the power that nodes report among the attempts that run on them.
#pragma once

#include <map>

#include "scheduler/execution/attempts.hpp"

namespace blomers::service {

/// An attempt gets the processors' power in proportion to its part of their busy time, and that of its GPUs
/// in equal parts with whatever shares them. Only its first node is measured.
class EnergyMeter {
 public:
  struct Energy {
    double joules = 0;
    Seconds measured{0};  ///< the time for which its node gave any power
  };

  EnergyMeter(const Clock& clock, nodes::LivePool& pool, const Attempts& attempts)
      : clock_(clock), pool_(pool), attempts_(attempts) {}

  /// Counts the time since the last call at the present power.
  void sample();
  /// Counts the rest for an attempt that has closed, and forgets it.
  Energy finish(const Attempt& attempt);
  Energy so_far(AttemptId id) const;

 private:
  struct Entry {
    Instant sampled;
    Seconds cpu{0};
    Energy energy;
  };

  void count(const Attempt& attempt);

  const Clock& clock_;
  nodes::LivePool& pool_;
  const Attempts& attempts_;
  Instant started_ = clock_.monotonic();
  std::map<AttemptId, Entry> entries_;
  std::map<std::pair<std::string, std::string>, int> sharers_;  ///< by node and GPU, at the last sample
};

}  // namespace blomers::service
