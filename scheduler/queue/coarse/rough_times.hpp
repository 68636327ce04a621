// Run times for all of a large queue, scaled from what is predicted for a sample of its tasks.
#pragma once

#include <unordered_map>

#include "scheduler/prediction/estimates/estimates.hpp"

namespace blomers::queue {

class RoughTimes {
 public:
  /// Of one copy, at speed 1.
  struct Time {
    Seconds mean{0};
    Seconds overhead{0};  ///< of starting it
    double spread = 0;    ///< of the logarithm of the error that it shares with its like
    model::Basis basis = model::Basis::estimate;
  };

  /// Tasks with one key are scaled alike. A task with many copies has one of its own.
  static std::uint64_t key_of(const QueuedJob& job, std::size_t position);

  /// Adds a task to the sample, if `estimates` knows it.
  void learn(const QueuedJob& job, std::size_t position, const prediction::Estimates& estimates);
  Time of(const QueuedJob& job, std::size_t position) const;

 private:
  struct Sample {
    Seconds predicted{0};  ///< these are sums
    Seconds stated{0};
    Time last;
  };

  std::unordered_map<std::uint64_t, Sample> samples_;
};

}  // namespace blomers::queue
