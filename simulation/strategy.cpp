#include "simulation/strategy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/text.hpp"
#include "planner/baselines/algorithms.hpp"

namespace blomers::simulation {
namespace {

/// In the order of LoadView and of RunTimes, and then the word for no search.
constexpr std::array<std::string_view, 8> trait_names{"blind",  "present", "wary",  "forecast",
                                                      "stated", "learned", "exact", "unsearched"};
constexpr int first_run_times = 4;

void apply_trait(Strategy& strategy, std::string_view word) {
  const std::string spelling = to_lower(trim(word));
  const auto position = std::ranges::find(trait_names, spelling) - trait_names.begin();
  if (position == std::ssize(trait_names)) {
    throw InputError(fmt::format("{} is not one of {}{}", in_quotes(word), fmt::join(trait_names, ", "),
                                 did_you_mean(spelling, trait_names)));
  }
  if (position < first_run_times) {
    strategy.load_view = static_cast<LoadView>(position);
  } else if (spelling != trait_names.back()) {
    strategy.run_times = static_cast<RunTimes>(position - first_run_times);
  } else if (strategy.algorithm == model::Algorithm::memetic) {
    strategy.searches = false;
  } else {
    throw InputError("only memetic can be unsearched");
  }
}

}  // namespace

Strategy parse_strategy(std::string_view text) {
  const std::vector<std::string_view> words = split(text, ":");
  Strategy strategy{planner::algorithm_named(words.empty() ? text : trim(words.front()))};
  for (std::size_t word = 1; word < words.size(); ++word) apply_trait(strategy, words[word]);
  return strategy;
}

std::vector<Strategy> parse_strategies(std::string_view text) {
  std::vector<Strategy> strategies;
  for (const std::string_view name : split(text, ", ")) strategies.push_back(parse_strategy(name));
  if (strategies.empty()) throw InputError("name one algorithm at least");
  return strategies;
}

std::string name_of(const Strategy& strategy) {
  std::vector<std::string_view> words{planner::name_of(strategy.algorithm)};
  if (strategy.load_view != Strategy{}.load_view)
    words.push_back(trait_names.at(static_cast<int>(strategy.load_view)));
  if (strategy.run_times != Strategy{}.run_times)
    words.push_back(trait_names.at(first_run_times + static_cast<int>(strategy.run_times)));
  if (!strategy.searches) words.push_back(trait_names.back());
  return fmt::format("{}", fmt::join(words, ":"));
}

}  // namespace blomers::simulation
