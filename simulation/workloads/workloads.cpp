#include "simulation/workloads/workloads.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "simulation/workloads/distributions.hpp"

namespace blomers::simulation {
namespace {

/// Users ask for one to four times what a task takes.
Seconds overestimate(double seconds, Random& random) {
  return Seconds{std::ceil(seconds * log_uniform(random, 1, 4) / 60) * 60};
}

void add_stage(Submission& submission, const std::string& name, int copies, double seconds, Random& random) {
  const int cores = 1 << random.below(3);
  model::Task task{.name = name,
                   .estimate = overestimate(seconds, random),
                   .cores = cores,
                   .max_cores = cores,
                   .command = program_name(random.next())};
  if (copies > 1) task.count = copies;
  if (!submission.job.tasks.empty()) task.after = {{submission.job.tasks.back().name}};
  submission.job.tasks.push_back(std::move(task));
  for (Seconds& length : submission.lengths.emplace_back(copies))
    length = Seconds{seconds * std::exp(normal(random, 0.15))};
}

/// What a user runs, until they turn to something else. As in most logs, no program's name tells which.
struct UserPattern {
  int cores = 0;
  double seconds = 0;
  Seconds request{0};
};

UserPattern new_pattern(int machine_cores, Random& random) {
  const double width = log_uniform(random, 1, machine_cores);
  const int cores = static_cast<int>(random.chance(0.7) ? std::exp2(std::floor(std::log2(width))) : width);
  const double seconds = random.chance(0.4) ? log_uniform(random, 5, 600) : log_uniform(random, 600, 60'000);
  return {cores, seconds, overestimate(seconds + 300, random)};
}

/// Stretches nights and shortens days, so that four times as many jobs arrive at noon as at midnight.
Seconds by_day(Seconds time) {
  constexpr double turn = 2 * std::numbers::pi / 86400;
  return time + Seconds{0.6 * std::sin(turn * time.count()) / turn};
}

}  // namespace

std::string program_name(std::uint64_t number) {
  std::string name = "program-";
  for (; number > 0; number /= 26) name += static_cast<char>('a' + number % 26);
  return name;
}

std::vector<Submission> staged_batch(int tasks, Random& random) {
  std::vector<Submission> submissions;
  while (tasks > 0) {
    Submission& submission = submissions.emplace_back();
    submission.job = {.name = fmt::format("job{}", submissions.size()), .user = "user"};
    const auto add = [&](const std::string& name, int copies, double seconds) {
      if (tasks > 0) add_stage(submission, name, std::min(copies, tasks), seconds, random);
      tasks -= copies;
    };
    add("prepare", 1, log_uniform(random, 600, 3600));
    for (int stage = 1, stages = random.between(1, 2); stage <= stages; ++stage) {
      const int copies = random.between(10, 60);
      add(fmt::format("sweep{}", stage), copies, log_uniform(random, 1800, 6 * 3600));
    }
    add("merge", 1, log_uniform(random, 600, 3600));
  }
  return submissions;
}

std::vector<Submission> job_stream(int jobs, int cores, double load, Random& random) {
  std::vector<UserPattern> patterns(50);
  std::vector<Submission> submissions;
  std::size_t user = 0;
  double turns = 0;
  Seconds work{0};
  for (int number = 1; number <= jobs; ++number) {
    const bool same_session = random.chance(0.5);
    if (!same_session) user = random.below(patterns.size());
    turns += exponential(random, same_session ? 0.1 : 1);
    UserPattern& pattern = patterns[user];
    if (pattern.cores == 0 || random.chance(0.2)) pattern = new_pattern(cores, random);
    const double seconds =
        random.chance(0.1) ? log_uniform(random, 1, 60) : pattern.seconds * std::exp(normal(random, 0.4));
    const Seconds length = std::min(Seconds{std::ceil(seconds)}, pattern.request);
    work += length * pattern.cores;
    model::Task task{.name = "run",
                     .estimate = pattern.request,
                     .cores = pattern.cores,
                     .max_cores = pattern.cores,
                     .command = program_name(0)};
    task.execution.time_limit = pattern.request;
    submissions.push_back(
        {Seconds{turns},
         {.name = std::to_string(number), .user = fmt::format("user{}", user), .tasks = {std::move(task)}},
         {{length}}});
  }
  const double stretch = work.count() / (cores * load * turns);
  for (Submission& submission : submissions)
    submission.time = std::chrono::round<std::chrono::seconds>(by_day(submission.time * stretch));
  return submissions;
}

}  // namespace blomers::simulation
