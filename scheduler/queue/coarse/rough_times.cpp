#include "scheduler/queue/coarse/rough_times.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace blomers::queue {
namespace {

constexpr Seconds least_time{1e-3};

}  // namespace

std::uint64_t RoughTimes::key_of(const QueuedJob& job, std::size_t position) {
  constexpr int many_copies = 50;
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  const JobDefinition::TaskFacts& facts = job.definition().facts(position);
  if (facts.copies < many_copies) return facts.command_kind;
  return (facts.command_kind + static_cast<std::uint64_t>(job.id())) * golden_ratio + position;
}

void RoughTimes::learn(const QueuedJob& job, std::size_t position, const prediction::Estimates& estimates) {
  const model::Task& task = job.job().tasks[position];
  const prediction::Estimates::Known* const known = estimates.find(job.id(), task.name);
  if (known == nullptr) return;
  // Copies start in order, so those that are left are the last.
  const auto left = std::span(known->planned)
                        .last(std::clamp<std::size_t>(static_cast<std::size_t>(job.copies_left(position)), 1,
                                                      known->planned.size()));
  const Seconds mean =
      std::accumulate(left.begin(), left.end(), Seconds{0}) / static_cast<double>(left.size());
  const int last = known->copies - 1;
  for (const std::uint64_t key : {key_of(job, position), job.definition().facts(position).command_kind}) {
    Sample& sample = samples_[key];
    sample.predicted += mean;
    sample.stated += std::max(task.estimate, least_time);
    sample.last = {mean, estimates.learner().overhead(job.job().user),
                   known->cohort->prediction(known->member_of(last)).shared_spread, known->basis_of(last)};
  }
}

RoughTimes::Time RoughTimes::of(const QueuedJob& job, std::size_t position) const {
  constexpr double untested_spread = 0.35;
  const model::Task& task = job.job().tasks[position];
  const JobDefinition::TaskFacts& facts = job.definition().facts(position);
  Time time{std::max(task.estimate, least_time)};
  if (!task.command.empty()) {
    auto sample = samples_.find(key_of(job, position));
    if (sample == samples_.end()) sample = samples_.find(facts.command_kind);
    if (sample != samples_.end()) {
      const Seconds stated = time.mean;
      time = sample->second.last;
      time.mean = stated * (sample->second.predicted / sample->second.stated);
    } else if (task.estimate_given) {
      time.spread = untested_spread;
    } else if (task.execution.time_limit) {
      time = {.mean = *task.execution.time_limit, .basis = model::Basis::time_limit};
    } else {
      time.basis = model::Basis::default_guess;
    }
  }
  if (task.division) time.mean = time.mean / facts.copies + task.division->overhead;
  time.mean = std::max(time.mean, least_time);
  return time;
}

}  // namespace blomers::queue
