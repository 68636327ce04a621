#include "simulation/comparison.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>

#include "simulation/simulation.hpp"

namespace blomers::simulation {
namespace {

/// Draws that are taken to be independent, each with a sum of the measure and its weight.
struct Blocks {
  std::vector<double> sums;
  std::vector<double> weights;
};

Blocks weekly_blocks(const Outcome& outcome, Measure measure) {
  std::map<std::int64_t, Outcome> weeks;
  for (const JobTimes& job : outcome.jobs)
    weeks[std::chrono::floor<std::chrono::weeks>(job.submitted).count()].jobs.push_back(job);
  Blocks blocks;
  for (const auto& [number, week] : weeks) {
    blocks.weights.push_back(static_cast<double>(week.jobs.size()) - value_of(Measure::unfinished, week));
    blocks.sums.push_back(value_of(measure, week) * blocks.weights.back());
  }
  return blocks;
}

Blocks blocks_of(const std::vector<Outcome>& outcomes, Measure measure) {
  const bool over_jobs = measure == Measure::mean_wait || measure == Measure::slowdown;
  if (outcomes.size() == 1 && over_jobs && value_of(Measure::unfinished, outcomes.front()) == 0)
    return weekly_blocks(outcomes.front(), measure);
  Blocks blocks{.weights = std::vector<double>(outcomes.size(), 1)};
  for (const Outcome& outcome : outcomes) blocks.sums.push_back(value_of(measure, outcome));
  return blocks;
}

/// Calls `run` with each number below `count`. After an exception, no further call begins.
void run_in_parallel(int threads, int count, const std::function<void(int)>& run) {
  std::atomic<int> next = 0;
  const auto work = [&] {
    try {
      for (int number = next++; number < count; number = next++) run(number);
    } catch (...) {
      next = count;
      throw;
    }
  };
  std::vector<std::future<void>> others;
  for (int thread = 1; thread < threads; ++thread) others.push_back(std::async(std::launch::async, work));
  work();
  for (std::future<void>& other : others) other.get();
}

}  // namespace

Interval StrategyResult::figure(Measure measure) const {
  const Blocks blocks = blocks_of(outcomes, measure);
  return ratio_of_sums(blocks.sums, blocks.weights);
}

Interval StrategyResult::over(const StrategyResult& other, Measure measure) const {
  const Blocks ours = blocks_of(outcomes, measure);
  const Blocks theirs = blocks_of(other.outcomes, measure);
  if (ours.weights == theirs.weights) return ratio_of_sums(ours.sums, theirs.sums);
  return ratio_of_sums(std::array{figure(measure).value}, std::array{other.figure(measure).value});
}

std::vector<StrategyResult> compare(const Comparison& comparison, const Clock& clock) {
  const auto strategies = static_cast<int>(comparison.strategies.size());
  const int runs = strategies * comparison.seeds;
  // A thread takes a whole seed at a time if there are enough, since its runs share forecasts.
  const int batch = comparison.seeds >= comparison.threads ? strategies : 1;
  std::vector<StrategyResult> results;
  results.reserve(comparison.strategies.size());
  for (const Strategy& strategy : comparison.strategies)
    results.push_back({strategy, std::vector<Outcome>(comparison.seeds)});

  std::mutex mutex;
  int done = 0;
  run_in_parallel(comparison.threads, runs / std::max(batch, 1), [&](int number) {
    const int first = number * batch;
    const int round = first / strategies;
    const std::uint64_t seed = comparison.first_seed + round;
    const Scenario scenario = comparison.scenario(seed);
    ObservedPool observed_pool(scenario);
    for (StrategyResult& result : std::span(results).subspan(first % strategies, batch)) {
      const Instant start = clock.monotonic();
      Cluster cluster(scenario);
      result.outcomes[round] = simulate(cluster, observed_pool, result.strategy, comparison.planning, seed);
      const std::scoped_lock lock(mutex);
      result.took += clock.monotonic() - start;
      if (comparison.progress) comparison.progress(++done, runs);
    }
  });
  return results;
}

std::vector<MeasureName> nonzero_measures(std::span<const StrategyResult> results) {
  std::vector<MeasureName> telling;
  std::ranges::copy_if(measures, std::back_inserter(telling), [&](const MeasureName& name) {
    return std::ranges::any_of(
        results, [&](const StrategyResult& result) { return result.figure(name.measure).value > 0; });
  });
  return telling;
}

}  // namespace blomers::simulation
