#include "reports/statistics.hpp"

#include <cmath>
#include <map>

namespace blomers::reports {

void SampleRun::add(const Row& row) {
  if (segments_.empty() || segments_.back().columns != row.columns) segments_.push_back({row.columns});
  Segment& segment = segments_.back();
  segment.weights.push_back(row.weight);
  segment.values.insert(segment.values.end(), row.values.begin(), row.values.end());
  // The clock may step back within a run.
  from_ = samples_ == 0 ? row.time - row.weight : std::min(from_, row.time - row.weight);
  to_ = samples_ == 0 ? row.time : std::max(to_, row.time);
  ++samples_;
}

StatisticalReport SampleRun::report(Resource resource) const {
  struct Place {
    const Segment* segment;
    std::size_t column;
  };
  std::map<std::string_view, std::vector<Place>> places;
  for (const Segment& segment : segments_) {
    for (std::size_t column = 0; column < segment.columns->size(); ++column) {
      places[(*segment.columns)[column].name].push_back({&segment, column});
    }
  }

  StatisticalReport report{resource, from_, to_, samples_};
  std::vector<WeightedValue> values;
  for (const auto& [name, found] : places) {
    values.clear();
    for (const auto& [segment, column] : found) {
      for (std::size_t row = 0; row < segment->weights.size(); ++row) {
        const double value = segment->values[row * segment->columns->size() + column];
        if (!std::isnan(value)) values.push_back({value, segment->weights[row]});
      }
    }
    if (const auto summary = summarise(values)) {
      report.entries.push_back({(*found.front().segment->columns)[found.front().column], *summary});
    }
  }
  return report;
}

void SampleRun::clear() {
  samples_ = 0;
  if (segments_.empty()) return;
  // The next run most likely has the last columns, and can use their memory.
  segments_.erase(segments_.begin(), segments_.end() - 1);
  segments_.back().weights.clear();
  segments_.back().values.clear();
}

}  // namespace blomers::reports
