// The ways in which tasks can leave one machine, laid out so that eight are weighed at once.
#pragma once

#include <array>
#include <vector>

#include "planner/model/problem.hpp"

namespace blomers::planner::independent {

using model::Index;
using model::Time;

/// By machine, how far its load is over the target, and the fine for each unit that it is over.
struct Fines {
  std::vector<float> excess;
  std::vector<float> rate;
};

struct Exit {
  Index task = 0;
  Index choice = 0;
  Index machine = 0;    ///< Where the task goes.
  float relief = 0;     ///< Its time here.
  float burden = 0;     ///< Its time there.
  float surcharge = 0;  ///< Its priced time there less that here.
};

class Exits {
 public:
  struct Cheapest {
    float cost;
    Index position;
  };

  Index size() const { return size_; }
  Exit operator[](Index position) const;

  void clear();
  void add(const Exit& exit);
  void remove_task(Index task);

  /// The first exit with the least sum of its surcharge, the further fine where it leads, and the fine
  /// that remains here on `excess` at `rate`. Its cost is infinite if there is none.
  Cheapest cheapest(float excess, float rate, const Fines& fines) const;

  /// The same to the last bit, with AVX2. Only where `has_vector_instructions`.
  Cheapest cheapest_by_vectors(float excess, float rate, const Fines& fines) const;

 private:
  static constexpr Index lanes = 8;

  /// Unused lanes have an infinite surcharge.
  struct alignas(32) Batch {
    std::array<Index, lanes> machine{};
    std::array<float, lanes> relief{};
    std::array<float, lanes> burden{};
    std::array<float, lanes> surcharge{};
    std::array<Index, lanes> task{};
    std::array<Index, lanes> choice{};
  };

  void put(Index position, const Exit& exit);

  std::vector<Batch> batches_;
  Index size_ = 0;
};

bool has_vector_instructions();

inline Exit Exits::operator[](Index position) const {
  const Batch& batch = batches_[static_cast<std::size_t>(position) / lanes];
  const std::size_t lane = static_cast<std::size_t>(position) % lanes;
  return {batch.task[lane],   batch.choice[lane], batch.machine[lane],
          batch.relief[lane], batch.burden[lane], batch.surcharge[lane]};
}

}  // namespace blomers::planner::independent
