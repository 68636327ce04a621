#include "scheduler/prediction/capacity/estimates.hpp"

#include <algorithm>
#include <ranges>

#include "core/encoding.hpp"
#include "core/text.hpp"
#include "planner/model/matching.hpp"

namespace blomers::prediction {
namespace {

/// A larger sweep gets the mean of this many of its copies.
constexpr int most_copies_estimated = 2000;
constexpr std::size_t most_parameters = 16;

void set_parameter(run_times::Work& work, std::string_view name, std::string_view value) {
  if (work.parameters.size() < most_parameters)
    work.parameters.emplace(utf8_prefix(name, 64), utf8_prefix(value, 200));
}

run_times::Work work_of(const model::Job& job, const model::Task& task, std::size_t copy) {
  run_times::Work work{.user = job.user,
                       .command = std::string(utf8_prefix(task.command, 1000)),
                       .cores = task.cores * task.nodes};
  if (task.estimate_given) work.guess = task.estimate;
  if (task.division) set_parameter(work, "#units", std::to_string(task.division->units));
  // "make" in one folder is not "make" in another.
  set_parameter(work, "#directory", job.directory + '/' + task.execution.directory);
  for (const model::Parameter& parameter : task.sweep | std::views::reverse) {
    set_parameter(work, parameter.name, parameter.values[copy % parameter.values.size()]);
    copy /= parameter.values.size();
  }
  for (const model::Variable& variable : task.execution.environment)
    set_parameter(work, variable.name, variable.value);
  return work;
}

/// 3 for "render[3]".
std::size_t number_of(const model::Task& task, std::string_view copy) {
  const std::vector<std::string_view> brackets = split(copy.substr(task.name.size()), "[]");
  return brackets.empty() ? 0 : parse_number<std::size_t>(brackets.front()).value_or(0);
}

}  // namespace

// Where short jobs go first, a long one that is taken for short holds up many. The reverse delays only one.
Estimates::Estimates(const run_times::Learner& learner, model::Policy policy)
    : estimator_(learner), cautious_(policy == model::Policy::least_slowdown) {}

void Estimates::revise(model::Job& job) {
  for (model::Task& task : job.tasks) {
    if (!task.command.empty()) stretches_[job.id][task.name] = revise(job, task);
  }
}

double Estimates::revise(const model::Job& job, model::Task& task) {
  const std::size_t copies = task.sweep.empty() ? 1 : model::copy_count(task);
  const std::size_t asked = std::min<std::size_t>(copies, most_copies_estimated);
  std::vector<Seconds> expected;
  run_times::Estimate sum;
  for (std::size_t i = 0; i < asked; ++i) {
    run_times::Estimate estimate = estimator_.estimate(work_of(job, task, i * copies / asked));
    const Seconds longest =
        std::min(estimate.cautious, task.execution.time_limit.value_or(estimate.cautious));
    if (cautious_ && estimate.runs > 0) estimate.expected = std::max(estimate.expected, longest);
    expected.push_back(estimate.expected);
    sum = {sum.expected + estimate.expected, sum.cautious + estimate.cautious,
           std::max(sum.runs, estimate.runs)};
  }
  if (sum.runs > 0) {
    task.estimate = sum.expected / static_cast<double>(asked);
    if (copies > 1 && asked == copies) task.copy_estimates = std::move(expected);
  }
  const double stretch = sum.cautious / sum.expected;
  // A limit is in real time on any node, so it bounds the caution but not the estimate, which is at speed 1.
  if (!task.execution.time_limit || task.division) return stretch;
  return std::clamp(*task.execution.time_limit / (sum.expected / static_cast<double>(asked)), 1.0,
                    std::max(1.0, stretch));
}

std::optional<run_times::Run> observed_run(const model::Job& job, const model::Task& task,
                                           std::string_view copy, int cores, Seconds took) {
  const std::size_t number = number_of(task, copy);
  took /= model::run_time(task, Seconds{1}, 1, cores).count();
  if (task.division) {
    took -= task.division->overhead;
    if (took < Seconds{1}) return std::nullopt;
    took /= model::copy_parts(task).at(number);
  }
  return run_times::Run{work_of(job, task, number), "", took};
}

Seconds time_left(const run_times::Learner& learner, const model::Job& job, const model::Task& task,
                  std::string_view copy, int cores, double speed, Seconds elapsed) {
  if (task.division) return Seconds{0};
  const double scale = model::run_time(task, Seconds{1}, speed, cores).count();
  run_times::Work work = work_of(job, task, number_of(task, copy));
  work.elapsed = elapsed / scale;
  const run_times::Estimate estimate = learner.estimate(work);
  if (estimate.runs == 0) return Seconds{0};
  const Seconds whole = estimate.expected * scale;
  return std::max(Seconds{0}, std::min(whole, task.execution.time_limit.value_or(whole)) - elapsed);
}

}  // namespace blomers::prediction
