#include "planner/search/builder/resource_table.hpp"

#include <algorithm>
#include <cmath>

namespace blomers::planner {
namespace {

double amount_or_zero(const model::Amounts& amounts, std::size_t resource) {
  return resource < amounts.size() ? amounts[resource] : 0;
}

/// Counts such as cores may be fractions, and get fine units. Bytes are whole already.
double units_for(double largest_demand) {
  if (largest_demand <= 1e4) return 1e9;
  return largest_demand <= 1e7 ? 1e6 : 1;
}

}  // namespace

ResourceTable::ResourceTable(const model::Problem& problem, model::Amounts model::Problem::Shape::*demand,
                             bool keeps_first) {
  model::Amounts largest(1);
  for (const auto& shape : problem.shapes) {
    const model::Amounts& amounts = shape.*demand;
    largest.resize(std::max(largest.size(), amounts.size()));
    for (std::size_t r = 0; r < amounts.size(); ++r) largest[r] = std::max(largest[r], amounts[r]);
  }
  for (std::size_t r = 0; r < largest.size(); ++r) {
    if (largest[r] > 0 || (r == 0 && keeps_first)) columns_.push_back({r, units_for(largest[r])});
  }
  for (const auto& shape : problem.shapes) {
    for (const Column& column : columns_) {
      demands_.push_back(
          std::ceil(amount_or_zero(shape.*demand, column.resource) * column.units_in_one - 0.01));
    }
    asks_.push_back(std::ranges::any_of(shape.*demand, [](double amount) { return amount > 0; }) ? 1 : 0);
  }
}

Index ResourceTable::sole_column(Index shape) const {
  const Units amounts = demand(shape);
  const auto is_asked = [](double amount) { return amount > 0; };
  if (std::ranges::count_if(amounts, is_asked) != 1) return none;
  return static_cast<Index>(std::ranges::find_if(amounts, is_asked) - amounts.begin());
}

double ResourceTable::first_in_units(double amount) const {
  return std::ceil(amount * columns_[0].units_in_one - 0.01);
}

std::vector<double> ResourceTable::offered(const model::Amounts& amounts) const {
  std::vector<double> units(width());
  for (std::size_t c = 0; c < width(); ++c) {
    units[c] = std::floor(amount_or_zero(amounts, columns_[c].resource) * columns_[c].units_in_one + 0.01);
  }
  return units;
}

Timeline ResourceTable::timeline(const model::Capacity& capacity) const {
  Timeline timeline(width());
  for (const model::CapacityStep& step : capacity) timeline.offer(step.from, offered(step.amounts));
  return timeline;
}

std::vector<double> ResourceTable::peak(const model::Capacity& capacity) const {
  model::Amounts most;
  for (const model::CapacityStep& step : capacity) {
    most.resize(std::max(most.size(), step.amounts.size()));
    for (std::size_t r = 0; r < step.amounts.size(); ++r) most[r] = std::max(most[r], step.amounts[r]);
  }
  return offered(most);
}

}  // namespace blomers::planner
