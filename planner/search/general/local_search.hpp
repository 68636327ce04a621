// Improves one candidate of the general search, and shares the work among the methods by their success.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "planner/search/builder/bookings.hpp"
#include "planner/search/general/candidate.hpp"
#include "planner/search/general/due_times.hpp"
#include "planner/search/ruin_recreate/ruin_and_recreate.hpp"

namespace blomers::planner {

/// The problem's main method runs on every candidate. Each other one runs while it has had less than its
/// share of the work, which grows when it finds a new best plan and shrinks when it does not.
class LocalSearch {
 public:
  LocalSearch(const SearchContext& context, Decoder& decoder);

  void improve(Candidate& candidate, Random& random, WorkBudget& budget);

  /// Goes on as if it had improved so many candidates.
  void set_age(std::int64_t candidates) {
    age_ = candidates;
    was_resumed_ = true;
  }

 private:
  struct Account {
    Method method;
    double share;
    double credit;  ///< in steps
  };

  void run(Method method, Candidate& candidate, Random& random, WorkBudget& budget);
  int tabu_depth() const;
  bool is_new_best(Cost cost);
  bool accept(Candidate& candidate, std::optional<Candidate> neighbour) const;
  void hill_climb(Candidate& candidate, Random& random, WorkBudget& budget);
  void reorder(Method method, Candidate& candidate, Goal::Kind kind, Random& random, WorkBudget& budget);
  void tighten(Candidate& candidate, Goal::Kind kind, Random& random, WorkBudget& budget);
  std::optional<Candidate> ruin_and_recreate(const Candidate& candidate, const Goal& goal, double& stride,
                                             Random& random, WorkBudget& budget);

  const SearchContext& context_;
  Decoder& decoder_;
  RuinAndRecreate ruin_and_recreate_;
  std::optional<Bookings> vacant_;  ///< made when it is first needed
  std::vector<Method> main_methods_;
  std::vector<Account> others_;
  Cost best_;
  std::int64_t patience_ = 0;  ///< steps without a gain, after which a method gives up
  std::int64_t age_ = 0;       ///< candidates improved
  bool was_resumed_ = false;   ///< since the last candidate
};

}  // namespace blomers::planner
