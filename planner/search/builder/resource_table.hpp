// A problem's demands and capacities in whole units, without the resources that nothing asks for.
#pragma once

#include <vector>

#include "planner/search/builder/timeline.hpp"

namespace blomers::planner {

class ResourceTable {
 public:
  /// `demand` picks a shape's demand on a node, or that on the pool.
  ResourceTable(const model::Problem& problem, model::Amounts model::Problem::Shape::*demand,
                bool keeps_first);

  std::size_t width() const { return columns_.size(); }
  Units demand(Index shape) const { return {demands_.data() + shape * width(), width()}; }
  bool asks(Index shape) const { return asks_[shape] != 0; }

  /// The one column in which the shape asks for anything, or none.
  Index sole_column(Index shape) const;

  /// An amount of the first resource, cores, in units.
  double first_in_units(double amount) const;

  Timeline timeline(const model::Capacity& capacity) const;

  /// The most of each resource that is ever on offer.
  std::vector<double> peak(const model::Capacity& capacity) const;

 private:
  struct Column {
    std::size_t resource;
    double units_in_one;
  };

  std::vector<double> offered(const model::Amounts& amounts) const;

  std::vector<Column> columns_;
  std::vector<double> demands_;
  std::vector<char> asks_;
};

}  // namespace blomers::planner
