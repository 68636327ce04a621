// A node's latest reports: written by its subagents, and read by any thread.
#pragma once

#include <mutex>
#include <utility>

#include "reports/report.hpp"

namespace blomers::reports {

/// The lock is held only to copy pointers, so no reader can delay a subagent.
class LatestReports {
 public:
  SharedReport get(Resource resource) const {
    const std::lock_guard lock(mutex_);
    return reports_[resource];
  }

  Snapshot snapshot() const {
    const std::lock_guard lock(mutex_);
    return reports_;
  }

  /// Null withdraws the resource.
  void put(Resource resource, SharedReport report) {
    const std::lock_guard lock(mutex_);
    std::swap(reports_[resource], report);
  }

 private:
  mutable std::mutex mutex_;
  Snapshot reports_;
};

}  // namespace blomers::reports
