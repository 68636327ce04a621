// What the verifier's checks have in common: the list of faults, and how exact a time must be.
#pragma once

#include <fmt/core.h>

#include <cmath>
#include <vector>

#include "planner/verifier/verifier.hpp"

namespace blomers::verifier {

/// A microsecond, and what sums of doubles lose at this size.
inline model::Time tolerance(model::Time time) {
  return 1e-6 + 1e-12 * std::abs(time);
}

inline bool before(model::Time a, model::Time b) {
  return a < b - tolerance(a);
}

class Faults {
 public:
  template <class... Args>
  void add(Fault::Kind kind, model::Index task, fmt::format_string<Args...> format, Args&&... args) {
    if (list_.size() == max_faults) return;
    const std::string subject = task == model::none ? "the plan" : fmt::format("task {}", task);
    list_.push_back({kind, task, subject + " " + fmt::format(format, std::forward<Args>(args)...)});
  }

  bool empty() const { return list_.empty(); }
  std::vector<Fault> list() && { return std::move(list_); }

 private:
  std::vector<Fault> list_;
};

/// A well-formed plan with its problem.
struct Subject {
  const model::Problem& problem;
  const model::Plan& plan;
  std::vector<bool> started;  ///< by task: it is running or done, and so above the rules
};

/// Precedence and transfers, and that no task is left out without cause.
void check_order(const Subject& subject, Faults& faults);

/// The capacity of each node and of the pool, at all times.
void check_capacity(const Subject& subject, Faults& faults);

/// Whether enough nodes, and the pool, offer the shape room for ever once other work has ended.
bool has_lasting_room(const model::Problem& problem, const model::Problem::Shape& shape);

}  // namespace blomers::verifier
