// The most that each node ever offers, and so where a shape can fit at all.
#pragma once

#include "planner/model/problem.hpp"

namespace blomers::planner {

inline double amount_of(const model::Amounts& amounts, std::size_t resource) {
  return resource < amounts.size() ? amounts[resource] : 0;
}

double peak_of(const model::Capacity& capacity, std::size_t resource);

class Peaks {
 public:
  explicit Peaks(const model::Problem& problem);

  std::size_t resource_count() const { return resources_; }
  double at(model::Index node, std::size_t resource) const { return peaks_[node * resources_ + resource]; }
  bool admit(const model::Problem::Shape& shape, model::Index node) const;

 private:
  std::size_t resources_ = 1;
  std::vector<double> peaks_;
};

}  // namespace blomers::planner
