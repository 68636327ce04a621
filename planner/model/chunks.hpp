// The chunks of divided work, run-length encoded, so that a million equal ones cost no more than one.
#pragma once

#include <cstdint>
#include <vector>

#include "planner/model/job.hpp"

namespace blomers::model {

class Chunks {
 public:
  /// Stops once there are more than `max_tasks`.
  explicit Chunks(const Division& division);

  int count() const { return count_; }

  // These take a number below `count()`. No chunk is larger than the first.

  std::int64_t size_of(int chunk) const { return run_of(chunk).size; }
  /// Counted from 0.
  std::int64_t first_unit_of(int chunk) const;
  /// Of all the units.
  double part_of(int chunk) const {
    return static_cast<double>(size_of(chunk)) / static_cast<double>(units_);
  }

 private:
  /// Chunks of one size, up to the next run.
  struct Run {
    int first_chunk = 0;
    std::int64_t first_unit = 0;
    std::int64_t size = 0;
  };

  const Run& run_of(int chunk) const;

  std::vector<Run> runs_;
  std::int64_t units_;
  int count_ = 0;
};

}  // namespace blomers::model
