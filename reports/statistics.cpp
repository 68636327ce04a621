#include "reports/statistics.hpp"

#include <cmath>
#include <map>

namespace blomers::reports {

void SampleRun::add(const Row& row) {
  if (stretches_.empty() || stretches_.back().columns != row.columns) stretches_.push_back({row.columns});
  Stretch& stretch = stretches_.back();
  stretch.weights.push_back(row.weight);
  stretch.values.insert(stretch.values.end(), row.values.begin(), row.values.end());
  // The clock may step back within a run.
  from_ = samples_ == 0 ? row.time - row.weight : std::min(from_, row.time - row.weight);
  to_ = samples_ == 0 ? row.time : std::max(to_, row.time);
  ++samples_;
}

StatisticalReport SampleRun::report(Resource resource) const {
  struct Place {
    const Stretch* stretch;
    std::size_t column;
  };
  std::map<std::string_view, std::vector<Place>> places;
  for (const Stretch& stretch : stretches_) {
    for (std::size_t column = 0; column < stretch.columns->size(); ++column) {
      places[(*stretch.columns)[column].name].push_back({&stretch, column});
    }
  }

  StatisticalReport report{resource, from_, to_, samples_};
  std::vector<WeightedValue> values;
  for (const auto& [name, found] : places) {
    values.clear();
    for (const auto& [stretch, column] : found) {
      for (std::size_t row = 0; row < stretch->weights.size(); ++row) {
        const double value = stretch->values[row * stretch->columns->size() + column];
        if (!std::isnan(value)) values.push_back({value, stretch->weights[row]});
      }
    }
    if (const auto summary = summarise(values)) {
      report.entries.push_back({(*found.front().stretch->columns)[found.front().column], *summary});
    }
  }
  return report;
}

void SampleRun::clear() {
  samples_ = 0;
  if (stretches_.empty()) return;
  // The next run most likely has the last columns, and can use their memory.
  stretches_.erase(stretches_.begin(), stretches_.end() - 1);
  stretches_.back().weights.clear();
  stretches_.back().values.clear();
}

}  // namespace blomers::reports
