// From what is measured of a node's GPUs to which of them tasks may have.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/clock.hpp"
#include "planner/model/pool.hpp"
#include "scheduler/nodes/measurements.hpp"

namespace blomers::nodes {

class GpuOffer {
 public:
  /// `ours` are the IDs of those that our tasks hold. True if the change is worth a new plan.
  bool update(const GpuMeasurements& measured, const std::set<std::string>& ours, Timestamp now);

  /// Those of one vendor, since a task's GPUs must work together: NVIDIA's, or else AMD's, or else Intel's.
  /// Integrated ones only if there is no other.
  const std::vector<model::Gpu>& gpus() const { return gpus_; }

 private:
  void judge_unheld(const MeasuredGpu& device, Timestamp now, model::Gpu& gpu);

  std::vector<model::Gpu> gpus_;
  std::map<std::string, Timestamp> last_busy_;  ///< by ID
};

}  // namespace blomers::nodes
