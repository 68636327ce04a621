// Fits a plan into earlier due times, by lifting what sticks out and trading it into the gaps.
#pragma once

#include <array>
#include <vector>

#include "core/random.hpp"
#include "scheduler/planner/memetic/effort.hpp"
#include "scheduler/planner/pools/draft.hpp"

namespace blomers::planner {

/// Each move empties a few small patches of the plan and refills them from their own tasks and the
/// homeless ones. It stands if the weight of the homeless has not grown.
class Squeeze {
 public:
  explicit Squeeze(const Instance& instance);

  /// False if a task that cannot move, or a chain that cannot shrink, is in the way.
  bool begin(const model::Plan& plan, std::vector<Time> job_dues, Effort& effort);

  /// Whether every task found a home within so many steps. It may be called again to go on.
  bool run(std::int64_t steps, Random& random, Effort& effort);

  /// Valid once `run` has succeeded, but for its makespan.
  const model::Plan& plan() const { return draft_.plan(); }

  double homeless_work() const;
  std::size_t homeless_count() const { return homeless_.size(); }

 private:
  struct Patch {
    Index node;
    Time from;
    Time until;
  };
  struct Lifted {
    Index task;
    model::Placement before;
    bool had_home;
    double turn = 0;
  };

  void move(Random& random);
  void clear_patches(Index seeker, Random& random);
  Index node_for(Index task, Random& random) const;
  void clear_patch(Index node, Time time, Random& random);
  bool refill(double affordable_loss, Random& random);
  bool settle(Index task, bool late, Random& random);
  void keep();
  void undo();

  const Instance& instance_;
  Draft draft_;
  std::vector<double> sizes_;
  std::vector<double> weights_;
  std::vector<char> open_nodes_;
  std::vector<Index> homeless_;
  std::vector<Patch> patches_;
  std::vector<Lifted> lifted_;
  std::vector<Index> nearby_;
  Time reach_ = 0;
  double mean_size_ = 0;
  std::int64_t steps_ = 0;
};

}  // namespace blomers::planner
