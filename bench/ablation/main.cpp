// Shows what each part of the general search contributes, on generated problems and one thread.
#include <fmt/core.h>

#include <array>
#include <ctime>

#include "bench/workload/staged_jobs.hpp"
#include "core/arguments/command_line.hpp"
#include "core/units.hpp"
#include "planner/planner.hpp"
#include "planner/search/general/objective.hpp"
#include "planner/verifier/verifier.hpp"

namespace blomers::bench {
namespace {

using planner::Parts;

struct Variant {
  const char* name;
  bool Parts::*without;
};

constexpr std::array<Variant, 10> variants{{{"the whole search", nullptr},
                                            {"no ruin and recreate", &Parts::ruin_and_recreate},
                                            {"no window widening", &Parts::window_widening},
                                            {"no slack gathering", &Parts::slack_gathering},
                                            {"no adaptive weights", &Parts::adaptive_weights},
                                            {"no hill climbing", &Parts::hill_climbing},
                                            {"no tabu search", &Parts::critical_path},
                                            {"no forward-backward improvement", &Parts::forward_backward},
                                            {"no recombination", &Parts::recombination},
                                            {"no population", &Parts::population}}};

/// The thread's processor time, so that other load on the machine does not bias a run.
double processor_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

struct Trial {
  model::Policy policy;
  std::vector<Workload> workloads;
};

/// The mean gain over HEFT in the policy's own aim, in percent.
double gain(const Trial& trial, const Parts& parts, Seconds limit) {
  double sum = 0;
  for (const Workload& workload : trial.workloads) {
    model::Problem problem = staged_jobs(workload);
    problem.policy = trial.policy;
    const double start = processor_seconds();
    const model::Plan plan = planner::plan(
        problem, {.stop = [&] { return (processor_seconds() - start) / limit.count(); }}, parts);
    verifier::require_valid(problem, plan);
    const planner::Instance instance(problem);
    const planner::Objective objective(instance);
    const model::Plan heft = planner::plan(problem, {.algorithm = model::Algorithm::heft});
    sum += 100 * (1 - objective.cost(plan).aim / objective.cost(heft).aim);
  }
  return sum / static_cast<double>(trial.workloads.size());
}

ExitStatus ablate(Seconds limit) {
  const std::array<Trial, 3> trials{{
      {model::Policy::earliest_end, {{100, 6, 11}, {100, 6, 12, true}, {200, 6, 13}, {200, 12, 14, true}}},
      {model::Policy::earliest_end, {{1000, 12, 15}, {1000, 12, 16, true}, {3000, 36, 17}}},
      {model::Policy::shortest_wait, {{100, 6, 18}, {200, 6, 19, true}, {200, 6, 20}}},
  }};
  fmt::print("| search | makespan, 100 to 200 tasks | makespan, 1,000 to 3,000 | mean wait, 100 to 200 |\n");
  fmt::print("| --- | --- | --- | --- |\n");
  for (const Variant& variant : variants) {
    Parts parts;
    if (variant.without != nullptr) parts.*variant.without = false;
    fmt::print("| {} |", variant.name);
    for (const Trial& trial : trials) fmt::print(" {:.2f}% |", gain(trial, parts, limit));
    fmt::print("\n");
  }
  return ExitStatus::done;
}

}  // namespace
}  // namespace blomers::bench

int main(int argc, char** argv) {
  blomers::Seconds limit{1};
  blomers::CommandLine line("bench-ablation",
                            "Gain over HEFT with each part of the general search turned off");
  line.root()
      .option(
          "--time-limit", "TIME", [&](const std::string& text) { limit = blomers::parse_duration(text); },
          "processor time for each run (1s)")
      .action([&] { return blomers::bench::ablate(limit); });
  return line.run(argc, argv);
}
