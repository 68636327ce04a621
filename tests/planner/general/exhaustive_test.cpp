// Tiny problems against every order and choice, worked out second by second with no planner code.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "planner/planner.hpp"
#include "tests/planner/general/random_problem.hpp"

namespace blomers::planner {
namespace {

using model::Index;

class Enumeration {
 public:
  explicit Enumeration(const model::Problem& problem) : problem_(problem), taken_(problem.tasks.size()) {}

  /// `horizon` if some task fits nowhere.
  int shortest_makespan() {
    extend(0, 0, 0);
    return best_;
  }

  static constexpr int horizon = 100;

 private:
  struct Taken {
    std::vector<Index> nodes;
    int cores = 0;
    int start = 0;
    int end = 0;
  };

  static double amount(const model::Amounts& amounts, std::size_t r) {
    return r < amounts.size() ? amounts[r] : 0;
  }

  /// Of resource `r` on a node, or in the pool for `none`.
  bool overbooked(Index node, std::size_t r, int second) const {
    double free = 0;
    for (const auto& step : node == model::none ? problem_.pool_capacity : problem_.nodes[node].capacity) {
      if (step.from <= second) free = amount(step.amounts, r);
    }
    for (Index task = 0; task < std::ssize(taken_); ++task) {
      const Taken& taken = taken_[task];
      if (second < taken.start || second >= taken.end) continue;
      if (node == model::none) free -= amount(problem_.shape_of(task).pool_demand, r);
      if (std::ranges::count(taken.nodes, node) > 0)
        free -= r == 0 ? taken.cores : problem_.shape_of(task).demand[r];
    }
    return free < 0;
  }

  bool fits(Index task, int second) const {
    return !overbooked(model::none, 0, second) && std::ranges::none_of(taken_[task].nodes, [&](Index node) {
      return overbooked(node, 0, second) || overbooked(node, 1, second) || overbooked(node, 2, second);
    });
  }

  int ready(Index task, Index node) const {
    double ready = problem_.jobs[problem_.tasks[task].job].release;
    for (const Index gate : problem_.tasks[task].after) {
      const auto& [senders, bytes] = problem_.gates[gate];
      for (std::size_t i = 0; i < senders.size(); ++i) {
        const Taken& sender = taken_[senders[i]];
        if (sender.nodes.empty()) return horizon;
        ready = std::max(ready, sender.end + problem_.transfer_time(amount(bytes, i), sender.nodes[0], node));
      }
    }
    return static_cast<int>(ready);
  }

  std::vector<Taken> choices(Index task) const {
    const auto& shape = problem_.shape_of(task);
    const int least = static_cast<int>(shape.demand[0]);
    std::vector<Taken> choices;
    for (int cores = least; cores <= std::max(least, shape.max_cores); ++cores) {
      for (const Index first : problem_.node_set_of(task).nodes) {
        for (const Index second : problem_.node_set_of(task).nodes) {
          if ((first == second) != (shape.node_count == 1)) continue;
          const double time =
              std::max(problem_.duration(task, first, cores), problem_.duration(task, second, cores));
          const int start = ready(task, first);
          choices.push_back({{first, second}, cores, start, start + static_cast<int>(std::lround(time))});
        }
      }
    }
    return choices;
  }

  /// Some best plan has each task as early as it can be when they are taken in order of their starts.
  void extend(std::size_t count, int last_start, int makespan) {
    if (count == taken_.size()) best_ = std::min(best_, makespan);
    for (Index task = 0; task < std::ssize(taken_); ++task) {
      if (!taken_[task].nodes.empty()) continue;
      for (const Taken& choice : choices(task)) {
        Taken& taken = taken_[task] = choice;
        for (int second = taken.start; second < taken.end && taken.end < best_; ++second) {
          if (fits(task, second)) continue;
          taken.end += second + 1 - taken.start;
          taken.start = second + 1;
        }
        if (std::max(makespan, taken.end) < best_ && taken.start >= last_start) {
          extend(count + 1, taken.start, std::max(makespan, taken.end));
        }
      }
      taken_[task] = {};
    }
  }

  const model::Problem& problem_;
  std::vector<Taken> taken_;
  int best_ = horizon;
};

TEST(Planner, FindsTheBestPlanOfATinyProblemAndBoundsItFromBelow) {
  int compared = 0;
  for (int seed = 0; seed < 120; ++seed) {
    const model::Problem problem =
        test::random_problem(seed, {.tasks = 3 + seed % 3, .nodes = 2 + seed % 2, .enumerable = true});
    const model::Plan result = plan(problem, {});
    if (!std::ranges::all_of(result.placements, &model::Placement::placed)) continue;
    const int best = Enumeration(problem).shortest_makespan();
    EXPECT_NEAR(result.makespan, best, 1e-6) << "seed " << seed;
    EXPECT_LE(result.lower_bound, best + 1e-6) << "seed " << seed;
    ++compared;
  }
  EXPECT_GT(compared, 60);
}

}  // namespace
}  // namespace blomers::planner
