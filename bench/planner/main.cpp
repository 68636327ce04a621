// The program behind bench/planner/run.
#include <fmt/format.h>

#include "bench/planner/generate.hpp"
#include "bench/planner/trial.hpp"
#include "core/arguments/command_line.hpp"
#include "planner/baselines/algorithms.hpp"

namespace blomers::bench {
namespace {

template <class Number>
Command::Reader whole_number(Number& value) {
  return [&value](const std::string& text) {
    value = static_cast<Number>(parse_whole_number(text, 0, 1'000'000'000));
  };
}

void add_trial(const Command& root, Trial& trial) {
  root.subcommand("trial", "Plan one problem, and print the seconds, makespan and bound of each better plan")
      .argument("format", trial.format,
                "etc, jobshop, flexible, staged or jobs; or, as job files, shop or project")
      .argument("files", trial.files, "The problem, and for jobs the pool")
      .option(
          "--algorithm", "NAME",
          [&](const std::string& name) { trial.request.algorithm = planner::algorithm_named(name); },
          "Default: memetic")
      .option(
          "--setting", "NAME", [&](const std::string& name) { trial.setting = parse_setting(name); },
          "For shop and project: plain (the default), deadline, beside or service")
      .option("--seed", "N", whole_number(trial.request.seed), "Default: 1")
      .option("--threads", "N", whole_number(trial.request.threads), "Default: 2")
      .option(
          "--time-limit", "TIME", [&](const std::string& text) { trial.limit = parse_duration(text); },
          "Default: 10s")
      .option("--proven-bound", "N", whole_number(trial.proven_bound), "Stop at this makespan")
      .option(
          "--without", "PART", [&](const std::string& name) { leave_out(trial.parts, name); },
          "Turn off a part of the search")
      .flag("--processor-time", trial.processor_time, "Count processor time over threads")
      .action([&] {
        run_trial(trial);
        return ExitStatus::done;
      });
}

struct GeneratorOptions {
  std::string format;
  int jobs = 20;
  int machines = 10;
  std::uint64_t seed = 1;
};

void add_generate(const Command& root, GeneratorOptions& options) {
  root.subcommand("generate", "Print a random problem")
      .argument("format", options.format, "etc, jobshop, flexible or project")
      .option("--jobs", "N", whole_number(options.jobs), "Or a project's tasks. Default: 20")
      .option("--machines", "N", whole_number(options.machines), "Or its resources. Default: 10")
      .option("--seed", "N", whole_number(options.seed), "Default: 1")
      .action([&] {
        fmt::print("{}", generate_problem(options.format, options.jobs, options.machines, options.seed));
        return ExitStatus::done;
      });
}

}  // namespace
}  // namespace blomers::bench

int main(int argc, char** argv) {
  blomers::CommandLine command_line("bench-planner", "Measures the planner");
  blomers::bench::Trial trial;
  blomers::bench::GeneratorOptions options;
  blomers::bench::add_trial(command_line.root(), trial);
  blomers::bench::add_generate(command_line.root(), options);
  return command_line.run(argc, argv);
}
