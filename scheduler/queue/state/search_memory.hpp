// Carries the search's population from one planning problem to the next, by the names of tasks and nodes.
#pragma once

#include <memory>
#include <mutex>

#include "planner/model/conversion/named_problem.hpp"
#include "planner/model/search_state.hpp"

namespace blomers::queue {

/// Any thread may call it.
class SearchMemory {
 public:
  /// Where the last round stopped, with the indexes of `named`. It is empty once most of the waiting work
  /// is newer than the population.
  model::SearchState recall(const model::NamedProblem& named) const;

  /// Just the best plan, if the last round found it better than the plan in force. It is given only once.
  model::SearchState take_gain(const model::NamedProblem& named);

  /// `state` is what a round on `named` has made of the one that was recalled for it.
  void remember(const model::NamedProblem& named, model::SearchState state, bool gained);

  void forget();

 private:
  struct Snapshot;
  class Translation;

  std::shared_ptr<const Snapshot> snapshot() const;

  mutable std::mutex mutex_;
  std::shared_ptr<const Snapshot> snapshot_;
  bool has_gain_ = false;
};

}  // namespace blomers::queue
