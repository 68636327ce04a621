// Collects a run of samples, and summarises it as a statistical report.
#pragma once

#include <vector>

#include "reports/series.hpp"
#include "reports/summary.hpp"

namespace blomers::reports {

struct StatisticalReport {
  struct Entry {
    Series series;
    Summary summary;
  };

  Resource resource = Resource::cpu;
  Timestamp from;
  Timestamp to;
  std::size_t samples = 0;
  std::vector<Entry> entries;
};

/// Keeps rows, whose columns may differ, until they are summarised.
class SampleRun {
 public:
  void add(const Row& row);
  std::size_t size() const { return samples_; }
  StatisticalReport report(Resource resource) const;
  void clear();

 private:
  /// Rows that have the same columns.
  struct Segment {
    Columns columns;
    std::vector<Seconds> weights;
    std::vector<double> values;  ///< row by row
  };

  std::vector<Segment> segments_;
  std::size_t samples_ = 0;
  Timestamp from_;
  Timestamp to_;
};

}  // namespace blomers::reports
