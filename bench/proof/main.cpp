// The proof that planning on forecasts and learned run times pays.
#include <fmt/core.h>

#include <future>
#include <thread>

#include "bench/proof/real_cluster.hpp"
#include "bench/proof/trial.hpp"
#include "core/arguments/command_line.hpp"
#include "core/file.hpp"
#include "simulation/simulation.hpp"

namespace {

using namespace blomers;
using namespace blomers::simulation;

struct Options {
  std::string log;
  std::string plots;
  std::string program = test::program_path("blomers");
  std::vector<Strategy> strategies;
  std::optional<int> seeds;
  std::optional<int> tasks;
  std::uint64_t first_seed = 101;  ///< the lower ones served to develop on
  int threads = static_cast<int>(std::thread::hardware_concurrency());
};

Trial adjusted(Trial trial, const Options& options) {
  trial.setting.tasks = options.tasks.value_or(trial.setting.tasks);
  if (options.tasks && *options.tasks < std::ssize(trial.setting.log.jobs))
    trial.setting.log.jobs.resize(*options.tasks);
  trial.seeds = options.seeds.value_or(trial.seeds);
  if (!options.strategies.empty()) trial.strategies = options.strategies;
  return trial;
}

ExitStatus conclude(const Trial& trial, std::span<const StrategyResult> results, const Options& options) {
  if (!options.plots.empty())
    replace_file(fmt::format("{}/proof-{}.svg", options.plots, trial.name), plot(trial, results));
  return report(trial, results) ? ExitStatus::done : ExitStatus::failed;
}

ExitStatus run_trial(const Trial& trial, const Options& options) {
  const Comparison comparison{
      .scenario = [&](std::uint64_t seed) { return make_scenario(trial.setting, seed); },
      .strategies = trial.strategies,
      .planning = default_planning(trial.setting.workload),
      .first_seed = options.first_seed,
      .seeds = trial.seeds,
      .threads = options.threads};
  return conclude(trial, compare(comparison, system_clock()), options);
}

void run_for_real(StrategyResult& result, const Trial& trial, const Options& options) {
  const Instant start = system_clock().monotonic();
  for (std::uint64_t seed = options.first_seed; seed < options.first_seed + trial.seeds; ++seed) {
    Scenario scenario = make_scenario(trial.setting, seed);
    ObservedPool observed_pool(scenario);
    RealCluster cluster(scenario, options.program);
    result.outcomes.push_back(
        simulate(cluster, observed_pool, result.strategy, default_planning(Workload::batch), seed));
  }
  result.took = system_clock().monotonic() - start;
}

/// The strategies run side by side, so that whatever else the machine does meets them alike.
ExitStatus run_trial_for_real(Trial trial, const Options& options) {
  run_trial(trial, options);
  std::fflush(stdout);
  std::vector<StrategyResult> results(trial.strategies.size());
  std::vector<std::future<void>> runs(results.size());
  for (std::size_t index = 0; index < results.size(); ++index) {
    results[index].strategy = trial.strategies[index];
    runs[index] =
        std::async(std::launch::async, [&, index] { run_for_real(results[index], trial, options); });
  }
  for (std::future<void>& run : runs) run.get();
  trial.title = "The same with real processes";
  return conclude(trial, results, options);
}

Command declare(const Command& command, Options& options) {
  using Text = const std::string&;
  return command.option("--plots", "DIR", options.plots, "Where to draw the figures")
      .option(
          "--algorithm", "LIST", [&](Text text) { options.strategies = parse_strategies(text); },
          "Others to compare, with ours last")
      .option(
          "--tasks", "N", [&](Text text) { options.tasks = parse_whole_number(text, 1, 1'000'000); },
          "Fewer or more tasks")
      .option(
          "--seed", "N", [&](Text text) { options.first_seed = parse_whole_number(text, 0, 1'000'000); },
          "The first seed")
      .option(
          "--seeds", "N", [&](Text text) { options.seeds = parse_whole_number(text, 1, 1000); },
          "How many seeds")
      .option(
          "--threads", "N",
          [&](Text text) { options.threads = static_cast<int>(parse_whole_number(text, 1, 256)); },
          "Simulations at once");
}

}  // namespace

int main(int argc, char** argv) {
  CommandLine line("bench-proof",
                   "Sets our scheduler beside the baselines, and fails if it misses a target.");
  Options options;
  declare(line.root().subcommand("pool", "A batch on nodes that others use"), options).action([&] {
    return run_trial(adjusted(pool_trial(), options), options);
  });
  declare(line.root().subcommand("queue", "Jobs that arrive at a parallel computer"), options)
      .argument("LOG", options.log, "In the Standard Workload Format (default: generated jobs)",
                Command::Need::optional)
      .action([&] { return run_trial(adjusted(queue_trial(options.log), options), options); });
  declare(line.root().subcommand("real", "A small batch, simulated and then with real processes"), options)
      .option("--program", "FILE", options.program, "The blomers that makes the loads")
      .action([&] { return run_trial_for_real(adjusted(small_trial(), options), options); });
  return line.run(argc, argv);
}
