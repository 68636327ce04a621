#include "scheduler/prediction/run_times/weighted_mode.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace blomers::run_times {
namespace {
// A run's weight is one over its age in runs, times these where it differs from the work.
constexpr double other_guess = 0.15;
constexpr double other_cores = 0.3;
constexpr double guess_weight = 0.02;  ///< of the user's own guess

struct Sample {
  double seconds = 0;
  double weight = 0;
};

std::vector<Sample> samples_for(const Work& work, std::span<const EarlierRun> earlier_runs) {
  std::vector<Sample> samples;
  samples.reserve(2 * earlier_runs.size() + 1);
  double age = 0;
  for (const auto& [run, seconds, order] : earlier_runs) {
    const Work& then = run->work;
    double weight = (then.cores == work.cores ? 1 : other_cores) / ++age;
    if (then.guess != work.guess) weight *= other_guess;
    if (then.guess != work.guess && then.guess && work.guess) {
      // Either the work changed as the guess did, or only the guess changed.
      const double ratio = std::max(*work.guess, shortest_run) / std::max(*then.guess, shortest_run);
      weight *= std::sqrt(std::min(ratio, 1 / ratio)) / 2;
      samples.push_back({seconds * ratio, weight});
    }
    samples.push_back({seconds, weight});
  }
  // A run that is a little longer than all before it is still one of them, whatever the guess.
  const double beyond = work.elapsed.count() / std::ranges::max(samples, {}, &Sample::seconds).seconds;
  if (beyond >= 1 && beyond < 1.5) samples.push_back({work.elapsed.count() * std::max(beyond, 1.1), 1});
  if (work.guess) samples.push_back({work.guess->count(), guess_weight});
  for (Sample& sample : samples) {
    if (work.limit) sample.seconds = std::min(sample.seconds, work.limit->count());
    sample.seconds = std::max(sample.seconds, shortest_run.count());
  }
  std::erase_if(samples, [&](const Sample& sample) { return sample.seconds <= work.elapsed.count(); });
  if (samples.empty()) samples.push_back({1.5 * work.elapsed.count(), 1});
  std::ranges::sort(samples, {}, &Sample::seconds);
  return samples;
}

/// Maximises the weighted sum of min(time, sample) / max(time, sample), which peaks at a sample.
double most_accurate(std::span<const Sample> sorted) {
  double shorter = 0;
  double longer = 0;
  for (const Sample& sample : sorted) longer += sample.weight / sample.seconds;
  Sample best;
  for (const Sample& sample : sorted) {
    const double score = shorter / sample.seconds + longer * sample.seconds;
    if (score > best.weight) best = {sample.seconds, score};
    shorter += sample.weight * sample.seconds;
    longer -= sample.weight / sample.seconds;
  }
  return best.seconds;
}

double quantile(std::span<const Sample> sorted, double share) {
  double left = 0;
  for (const Sample& sample : sorted) left += share * sample.weight;
  for (const Sample& sample : sorted) {
    left -= sample.weight;
    if (left <= 0) return sample.seconds;
  }
  return sorted.back().seconds;
}

}  // namespace

Estimate weighted_mode(const Work& work, std::span<const EarlierRun> earlier_runs) {
  const std::vector<Sample> samples = samples_for(work, earlier_runs);
  const double expected = most_accurate(samples);
  // A few runs have not shown how long one can take.
  const double few = 1 / static_cast<double>(earlier_runs.size());
  const double longest = std::max(expected, quantile(samples, 0.92));
  constexpr double deviations = 1.4;  // to that quantile
  return {Seconds{expected}, Seconds{(1 + few / 2) * longest}, static_cast<int>(earlier_runs.size()),
          std::hypot(std::log(longest / expected) / deviations, 0.12 * std::sqrt(few))};
}

}  // namespace blomers::run_times
