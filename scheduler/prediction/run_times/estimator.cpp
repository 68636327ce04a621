#include "scheduler/prediction/run_times/estimator.hpp"

#include <algorithm>
#include <cmath>

#include "scheduler/prediction/run_times/family.hpp"
#include "scheduler/prediction/run_times/weighted_mode.hpp"

namespace blomers::run_times {
namespace {

constexpr Seconds longest_estimate = std::chrono::years{100};
constexpr double cautious_deviations = 1.5;

Estimate default_for(const Work& work) {
  const Seconds expected = work.guess.value_or(Learner::default_estimate);
  return {expected, expected * (work.guess ? 1.5 : 10)};
}

/// Between the time that it has run and its limit.
Estimate clamped(Estimate estimate, const Work& work) {
  if (estimate.expected <= work.elapsed) estimate.expected = std::max(estimate.cautious, 1.5 * work.elapsed);
  estimate.cautious = std::max({estimate.cautious, estimate.expected, 1.5 * work.elapsed});
  const Seconds limit = std::max(shortest_run + work.elapsed, work.limit.value_or(longest_estimate));
  return {std::clamp(estimate.expected, shortest_run, limit),
          std::clamp(estimate.cautious, shortest_run, limit), estimate.runs};
}

/// Those on this many cores, if there are any.
std::vector<EarlierRun> of_like_width(std::vector<EarlierRun> earlier_runs, int cores) {
  const auto differs = [&](const EarlierRun& earlier) { return earlier.run->work.cores != cores; };
  if (!std::ranges::all_of(earlier_runs, differs)) std::erase_if(earlier_runs, differs);
  return earlier_runs;
}

}  // namespace

Estimate Estimator::estimate(const Work& work) {
  const auto [entry, added] = families_.try_emplace(family_of(work));
  Family& family = entry->second;
  if (added) family.earlier_runs = learner_.earlier_runs(entry->first);
  if (family.earlier_runs.empty()) return clamped(default_for(work), work);
  const Work bare = within_family(work);
  const auto same = [&](const EarlierRun& other) { return other.run->work.parameters == bare.parameters; };
  return clamped(std::ranges::all_of(family.earlier_runs, same) ? weighted_mode(bare, family.earlier_runs)
                                                                : by_fit(family, bare),
                 work);
}

Estimate Estimator::by_fit(Family& family, const Work& work) {
  auto fit = family.fits.find(work.cores);
  if (fit == family.fits.end())
    fit = family.fits.emplace(work.cores, GaussianProcess(of_like_width(family.earlier_runs, work.cores)))
              .first;
  const auto [log_seconds, variance, model_variance, untried] = fit->second.predict(work.parameters);
  // Far from all that has run, the user knows more than the fit; sooner if the guess is a new one.
  const auto same_guess = [&](const EarlierRun& other) { return other.run->work.guess == work.guess; };
  if (work.guess && model_variance > (std::ranges::any_of(family.earlier_runs, same_guess) ? 1 : 0.1))
    return default_for(work);
  return {Seconds{std::exp(log_seconds)},
          Seconds{std::exp(log_seconds + cautious_deviations * std::sqrt(variance))},
          static_cast<int>(family.earlier_runs.size())};
}

}  // namespace blomers::run_times
