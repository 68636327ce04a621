#include "planner/bound/peaks.hpp"

#include <algorithm>

namespace blomers::planner {

double peak_of(const model::Capacity& capacity, std::size_t resource) {
  double peak = 0;
  for (const model::CapacityStep& step : capacity) peak = std::max(peak, amount_of(step.amounts, resource));
  return peak;
}

Peaks::Peaks(const model::Problem& problem) {
  for (const auto& shape : problem.shapes) resources_ = std::max(resources_, shape.demand.size());
  for (const auto& node : problem.nodes) {
    for (std::size_t resource = 0; resource < resources_; ++resource)
      peaks_.push_back(peak_of(node.capacity, resource));
  }
}

bool Peaks::admit(const model::Problem::Shape& shape, model::Index node) const {
  // A bound must err on the side of room, whatever tolerance a plan was made with.
  constexpr double tolerance = 1e-6;
  for (std::size_t resource = 0; resource < shape.demand.size(); ++resource) {
    if (shape.demand[resource] > at(node, resource) * (1 + tolerance) + tolerance) return false;
  }
  return true;
}

}  // namespace blomers::planner
