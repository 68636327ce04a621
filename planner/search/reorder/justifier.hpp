// The serial schedule generation scheme for tasks that keep their nodes, forwards or backwards in time.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "planner/search/builder/bookings.hpp"
#include "planner/search/reorder/profile.hpp"
#include "planner/search/reorder/subproblem.hpp"

namespace blomers::planner {

/// A backward pass is a forward pass in mirrored time, where due times are releases and the reverse.
enum Direction : int { forward = 0, backward = 1 };

class Justifier {
 public:
  /// Smaller differences are taken for rounding.
  static constexpr Time least_gain = 100 * time_grain;

  /// If `ignores_nodes`, a task that holds some of the pool's resources takes no room on its nodes.
  Justifier(const Instance& instance, Bookings& vacant, const model::Plan& plan, const Subproblem& part,
            bool ignores_nodes);

  /// Makes the target's tasks due at `end`.
  void set_target_end(Time end);

  /// Places the tasks in the order of `list`, and returns the greatest lateness. It gives up once that
  /// is above `most_lateness`.
  Time pack(Direction direction, std::span<const Index> list, Time most_lateness = never);

  // These describe the last pass.

  /// Sorts `list` by falling ends, which is the order for a pass in the other direction.
  void list_by_end(std::span<const Index> list, std::vector<Index>& sorted) const;
  Time target_end() const;
  std::vector<Time> starts() const;

 private:
  struct Use {
    Index profile;
    Packed demand;
  };

  void add_uses(const Timeline& timeline, Units peak, Units demand, Index& first_profile);
  Time place(std::vector<Profile>& profiles, Index task, Time ready);

  const Subproblem& part_;
  Time horizon_;
  std::vector<Time> durations_;
  std::vector<Use> uses_;
  std::vector<Index> first_use_{0};  ///< by task, and one more for the end
  std::array<std::vector<Profile>, 2> profiles_;
  std::array<std::vector<Time>, 2> releases_;
  std::vector<Time> ends_;
};

}  // namespace blomers::planner
