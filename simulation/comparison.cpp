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

/// Hands the runs out to threads: a whole seed at a time if there are enough, since its runs share forecasts.
class ComparisonRunner {
 public:
  ComparisonRunner(const Comparison& comparison, const Clock& clock)
      : comparison_(comparison),
        clock_(clock),
        batch_(comparison.seeds >= comparison.threads ? entries() : 1) {
    for (const Strategy& strategy : comparison.strategies)
      results_.push_back({strategy, std::vector<Outcome>(comparison.seeds)});
  }

  std::vector<StrategyResult> run_all() && {
    std::vector<std::future<void>> others;
    for (int thread = 1; thread < comparison_.threads; ++thread)
      others.push_back(std::async(std::launch::async, [this] { work(); }));
    work();
    for (std::future<void>& other : others) other.get();
    return std::move(results_);
  }

 private:
  int entries() const { return static_cast<int>(comparison_.strategies.size()); }
  int runs() const { return entries() * comparison_.seeds; }

  void work() {
    try {
      for (int first = next_.fetch_add(batch_); first < runs(); first = next_.fetch_add(batch_))
        run_batch(first);
    } catch (...) {
      next_ = runs();
      throw;
    }
  }

  void run_batch(int first) {
    const int round = first / entries();
    const std::uint64_t seed = comparison_.first_seed + round;
    const Scenario scenario = comparison_.scenario(seed);
    ObservedPool observed_pool(scenario);
    for (int run = first; run < first + batch_; ++run) {
      StrategyResult& result = results_[run % entries()];
      const Instant start = clock_.monotonic();
      Cluster cluster(scenario);
      result.outcomes[round] = simulate(cluster, observed_pool, result.strategy, comparison_.planning, seed);
      const std::scoped_lock lock(mutex_);
      result.took += clock_.monotonic() - start;
      if (comparison_.progress) comparison_.progress(++done_, runs());
    }
  }

  const Comparison& comparison_;
  const Clock& clock_;
  int batch_;
  std::vector<StrategyResult> results_;
  std::atomic<int> next_ = 0;
  std::mutex mutex_;
  int done_ = 0;
};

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
  return ComparisonRunner(comparison, clock).run_all();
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
