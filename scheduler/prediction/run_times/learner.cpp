#include "scheduler/prediction/run_times/learner.hpp"

#include <algorithm>
#include <cmath>

#include "scheduler/prediction/run_times/estimator.hpp"
#include "scheduler/prediction/run_times/family.hpp"

namespace blomers::run_times {
namespace {

constexpr double prior_speed_evidence = 4;     ///< nodes differ by a factor of about 1.6
constexpr double most_speed_evidence = 2000;   ///< so that a node that changes is followed
constexpr Seconds shortest_comparable_run{1};  ///< below this, starting it takes much of the time
constexpr std::size_t runs_to_compare = 24;

}  // namespace

void Learner::learn(const Run& run) {
  if (!run.node.empty() && run.took >= shortest_comparable_run) learn_speed(run);
  restore(run);
}

void Learner::restore(const Run& run) {
  Family& family = families_[family_of(run.work)];
  Runs runs{
      std::make_shared<const Run>(Run{within_family(run.work), run.node, std::max(run.took, shortest_run)})};
  if (family.runs) runs.insert(runs.end(), family.runs->begin(), family.runs->end());
  runs.resize(std::min(runs.size(), runs_per_family));
  family = {std::make_shared<const Runs>(std::move(runs)), ++count_};
  if (families_.size() > max_families)
    families_.erase(
        std::ranges::min_element(families_, {}, [](const auto& each) { return each.second.touched; }));
}

/// A Kalman filter on the speed's logarithm, which observes how the run compares with those elsewhere.
void Learner::learn_speed(const Run& run) {
  std::vector<EarlierRun> elsewhere = earlier_runs(family_of(run.work));
  std::erase_if(elsewhere, [&](const EarlierRun& other) {
    return other.run->node == run.node || other.run->work.cores != run.work.cores;
  });
  if (elsewhere.empty()) return;
  elsewhere.resize(std::min(elsewhere.size(), runs_to_compare));
  const GaussianProcess::Prediction expected =
      GaussianProcess(elsewhere).predict(within_family(run.work).parameters);
  if (expected.untried > 0.01) return;  // the work may differ, and not the node
  NodeSpeed& speed = speeds_[run.node];
  // No one run, which may have found its input cached or its disk busy, settles it.
  const double evidence = 1 / (expected.variance + 0.01);
  const double innovation =
      std::clamp(expected.log_seconds - std::log(run.took.count()) - speed.logarithm, -1.5, 1.5);
  speed.evidence = std::min(speed.evidence + evidence, most_speed_evidence);
  const double gain = evidence / (speed.evidence + prior_speed_evidence);
  speed.logarithm = std::clamp(speed.logarithm + gain * innovation, -3.0, 3.0);
}

double Learner::speed(std::string_view node) const {
  const auto found = speeds_.find(node);
  return found == speeds_.end() ? 1 : std::exp(found->second.logarithm);
}

std::vector<EarlierRun> Learner::earlier_runs(std::string_view family) const {
  std::vector<EarlierRun> earlier_runs;
  if (const auto found = families_.find(family); found != families_.end()) {
    earlier_runs.reserve(found->second.runs->size());
    for (const auto& run : *found->second.runs)
      earlier_runs.push_back({run.get(), run->took.count() * speed(run->node)});
  }
  return earlier_runs;
}

Estimate Learner::estimate(const Work& work) const {
  return Estimator(*this).estimate(work);
}

}  // namespace blomers::run_times
