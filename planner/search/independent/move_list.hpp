// The moves of tasks off one machine, laid out so that SIMD code evaluates eight at once.
#pragma once

#include <array>
#include <vector>

#include "planner/model/problem.hpp"

namespace blomers::planner::independent {

using model::Index;
using model::Time;

/// By machine, how far its load is over the target, and the penalty for each unit that it is over.
struct Penalties {
  std::vector<float> excess;
  std::vector<float> rate;
};

struct Move {
  Index task = 0;
  Index choice = 0;
  Index machine = 0;  ///< Where the task goes.
  float time_here = 0;
  float time_there = 0;
  float cost_change = 0;  ///< Its priced time there less that here.
};

class MoveList {
 public:
  struct Cheapest {
    float cost;
    Index position;
  };

  Index size() const { return size_; }
  Move operator[](Index position) const;

  void clear();
  void add(const Move& move);
  void remove_task(Index task);

  /// The first move with the least sum of its cost change, the added penalty at its destination, and the
  /// penalty that remains here on `excess` at `rate`. Its cost is infinite if there is none.
  Cheapest cheapest(float excess, float rate, const Penalties& penalties) const;

  /// The same to the last bit, with AVX2. Only where `has_vector_instructions`.
  Cheapest cheapest_by_vectors(float excess, float rate, const Penalties& penalties) const;

 private:
  static constexpr Index lanes = 8;

  /// Unused lanes have an infinite cost change.
  struct alignas(32) Batch {
    std::array<Index, lanes> machine{};
    std::array<float, lanes> time_here{};
    std::array<float, lanes> time_there{};
    std::array<float, lanes> cost_change{};
    std::array<Index, lanes> task{};
    std::array<Index, lanes> choice{};
  };

  void put(Index position, const Move& move);

  std::vector<Batch> batches_;
  Index size_ = 0;
};

bool has_vector_instructions();

inline Move MoveList::operator[](Index position) const {
  const Batch& batch = batches_[static_cast<std::size_t>(position) / lanes];
  const std::size_t lane = static_cast<std::size_t>(position) % lanes;
  return {batch.task[lane],      batch.choice[lane],     batch.machine[lane],
          batch.time_here[lane], batch.time_there[lane], batch.cost_change[lane]};
}

}  // namespace blomers::planner::independent
