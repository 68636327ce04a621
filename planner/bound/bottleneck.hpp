// Bounds from one resource of some nodes, taken together as a single machine.
#pragma once

#include "planner/bound/windows.hpp"

namespace blomers::planner {

class Bottleneck {
 public:
  explicit Bottleneck(std::size_t resource) : resource_(resource) {}

  /// A unit of the resource in `capacity` does `worth` work a second. Keeps a pointer to `capacity`.
  void add_supply(const model::Capacity& capacity, double worth);

  /// Work that no other supply can do. Add it by rising head.
  void add_work(const TaskWindow& window, double work);

  /// `known`, or more if the work cannot be done by then.
  model::Time raise(model::Time known) const;

 private:
  struct Supply {
    const model::Capacity* capacity;
    double worth;
  };
  struct Work {
    model::Time head;
    double amount;
    model::Time tail;
  };

  model::Time with_heads_and_tails() const;
  model::Time with_changing_capacity() const;

  std::size_t resource_;
  std::vector<Supply> supplies_;
  std::vector<Work> work_;
  double peak_rate_ = 0;
  double total_work_ = 0;
  model::Time longest_tail_ = 0;
};

}  // namespace blomers::planner
