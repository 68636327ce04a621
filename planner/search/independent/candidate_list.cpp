#include "planner/search/independent/candidate_list.hpp"

#include <algorithm>

namespace blomers::planner::independent {

CandidateList::CandidateList(const Choices& choices, const std::vector<double>& prices, model::Time longest,
                             Random& random) {
  constexpr std::ptrdiff_t most_per_task = 12;
  // Identical machines tie. Without noise, every task would get the same few of them.
  constexpr double noise = 0.002;
  std::vector<std::pair<double, model::Index>> costs;
  std::vector<std::pair<double, std::size_t>> reduced_costs;
  for (model::Index task = 0; task < choices.task_count(); ++task) {
    costs.clear();
    for (model::Index c = choices.first[task]; c < choices.first[task + 1]; ++c) {
      const auto [machine, time] = choices.all[c];
      if (time <= longest) costs.emplace_back(prices[machine] * time * (1 + noise * random.unit()), c);
    }
    const std::ptrdiff_t kept = std::min(std::ssize(costs), most_per_task);
    std::ranges::partial_sort(costs, costs.begin() + kept);
    for (std::ptrdiff_t i = 0; i < kept; ++i) {
      if (i > 0) reduced_costs.emplace_back(costs[i].first - costs[0].first, candidates_.size());
      candidates_.push_back({costs[i].second});
    }
    first_.push_back(candidates_.size());
  }
  std::ranges::sort(reduced_costs);
  for (model::Index rank = 0; rank < std::ssize(reduced_costs); ++rank)
    candidates_[reduced_costs[rank].second].rank = rank;
}

}  // namespace blomers::planner::independent
