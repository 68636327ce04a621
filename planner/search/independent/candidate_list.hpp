// Candidate lists: each task's few choices of lowest reduced cost, to which the local search is limited.
#pragma once

#include "core/random.hpp"
#include "planner/search/machines/prices.hpp"

namespace blomers::planner::independent {

/// A choice's reduced cost is its priced time less the least of its task. A plan's makespan is above
/// the prices' bound by at least the sum of its reduced costs, so costly choices are of no use.
class CandidateList {
 public:
  struct Entry {
    model::Index choice = 0;
    model::Index rank = 0;  ///< By reduced cost, among the candidates of all tasks.
  };

  CandidateList(const Choices& choices, const std::vector<double>& prices, model::Time longest,
                Random& random);

  model::Index size() const { return static_cast<model::Index>(candidates_.size()); }

  /// By rising rank. The first has rank 0.
  std::span<const Entry> of(model::Index task) const {
    return {candidates_.data() + first_[task], candidates_.data() + first_[task + 1]};
  }

 private:
  std::vector<Entry> candidates_;
  std::vector<std::size_t> first_{0};
};

}  // namespace blomers::planner::independent
