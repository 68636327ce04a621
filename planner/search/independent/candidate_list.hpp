// The few choices of each task that a short plan can afford, at the relaxation's prices.
#pragma once

#include "core/random.hpp"
#include "planner/search/machines/prices.hpp"

namespace blomers::planner::independent {

/// A choice's reduced cost is its priced time less the least of its task. A plan's makespan is above
/// the prices' bound by at least the sum of its reduced costs, so the dear choices are of no use.
class Offers {
 public:
  struct Offer {
    model::Index choice = 0;
    model::Index rank = 0;  ///< By reduced cost, among the offers of all tasks.
  };

  Offers(const Choices& choices, const std::vector<double>& prices, model::Time longest, Random& random);

  model::Index size() const { return static_cast<model::Index>(offers_.size()); }

  /// By rising rank. The first has rank 0.
  std::span<const Offer> of(model::Index task) const {
    return {offers_.data() + first_[task], offers_.data() + first_[task + 1]};
  }

 private:
  std::vector<Offer> offers_;
  std::vector<std::size_t> first_{0};
};

}  // namespace blomers::planner::independent
