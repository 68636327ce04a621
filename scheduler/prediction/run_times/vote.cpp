#include "scheduler/prediction/run_times/vote.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace blomers::run_times {
namespace {
// A run's weight is one over its age in runs, times these where it differs from the work.
constexpr double other_guess = 0.15;
constexpr double other_cores = 0.3;
constexpr double guess_weight = 0.02;  ///< of the user's own vote

struct Ballot {
  double seconds = 0;
  double weight = 0;
};

std::vector<Ballot> ballots_for(const Work& work, std::span<const EarlierRun> precedents) {
  std::vector<Ballot> ballots;
  ballots.reserve(2 * precedents.size() + 1);
  double age = 0;
  for (const auto& [run, seconds] : precedents) {
    const Work& then = run->work;
    double weight = (then.cores == work.cores ? 1 : other_cores) / ++age;
    if (then.guess != work.guess) weight *= other_guess;
    if (then.guess != work.guess && then.guess && work.guess) {
      // Either the work changed as the guess did, or only the guess changed.
      const double ratio = std::max(*work.guess, shortest_run) / std::max(*then.guess, shortest_run);
      weight *= std::sqrt(std::min(ratio, 1 / ratio)) / 2;
      ballots.push_back({seconds * ratio, weight});
    }
    ballots.push_back({seconds, weight});
  }
  if (work.guess) ballots.push_back({work.guess->count(), guess_weight});
  for (Ballot& ballot : ballots) {
    if (work.limit) ballot.seconds = std::min(ballot.seconds, work.limit->count());
    ballot.seconds = std::max(ballot.seconds, shortest_run.count());
  }
  std::erase_if(ballots, [&](const Ballot& ballot) { return ballot.seconds <= work.elapsed.count(); });
  if (ballots.empty()) ballots.push_back({1.5 * work.elapsed.count(), 1});
  std::ranges::sort(ballots, {}, &Ballot::seconds);
  return ballots;
}

/// Maximises the weighted sum of min(time, ballot) / max(time, ballot), which peaks at a ballot.
double most_accurate(std::span<const Ballot> sorted) {
  double shorter = 0;
  double longer = 0;
  for (const Ballot& ballot : sorted) longer += ballot.weight / ballot.seconds;
  Ballot best;
  for (const Ballot& ballot : sorted) {
    const double score = shorter / ballot.seconds + longer * ballot.seconds;
    if (score > best.weight) best = {ballot.seconds, score};
    shorter += ballot.weight * ballot.seconds;
    longer -= ballot.weight / ballot.seconds;
  }
  return best.seconds;
}

double quantile(std::span<const Ballot> sorted, double share) {
  double left = 0;
  for (const Ballot& ballot : sorted) left += share * ballot.weight;
  for (const Ballot& ballot : sorted) {
    left -= ballot.weight;
    if (left <= 0) return ballot.seconds;
  }
  return sorted.back().seconds;
}

}  // namespace

Estimate vote(const Work& work, std::span<const EarlierRun> precedents) {
  const std::vector<Ballot> ballots = ballots_for(work, precedents);
  const double expected = most_accurate(ballots);
  // A few runs have not shown how long one can take.
  const double margin = 1 + 0.5 / static_cast<double>(precedents.size());
  return {Seconds{expected}, Seconds{margin * std::max(expected, quantile(ballots, 0.92))},
          static_cast<int>(precedents.size())};
}

}  // namespace blomers::run_times
