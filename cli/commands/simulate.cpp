// blomers simulate: compares ways to schedule on a virtual clock.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <memory>

#include "cli/commands/commands.hpp"
#include "cli/options/readers.hpp"
#include "cli/options/simulate_setting.hpp"
#include "cli/output/table.hpp"
#include "core/file.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "simulation/load/machine.hpp"
#include "simulation/presentation.hpp"

namespace blomers::cli {
namespace {

void show_runs_done(int done, int runs) {
  fmt::print(stderr, "\r\033[K");
  if (done < runs) fmt::print(stderr, "{} of {} runs done", done, runs);
}

/// Before a long run, not after it.
std::string checked_plot_file(const std::filesystem::path& file) {
  if (!equals_ignoring_case(file.extension().string(), ".svg"))
    throw InputError("a plot is an SVG, so its name must end in .svg");
  const std::filesystem::path folder = std::filesystem::absolute(file).parent_path();
  if (::access(folder.c_str(), W_OK) != 0) throw InputError("cannot write in " + in_quotes(folder.string()));
  return file;
}

class SimulateCommand {
 public:
  explicit SimulateCommand(Session& session) : session_(session) {}

  void declare(const Command& command) {
    setting_.declare(command);
    command
        .option("--algorithm", "LIST", parse_into(comparison_.strategies, simulation::parse_strategies),
                "Algorithms of blomers plan, separated by commas. A suffix on a name changes its input: "
                ":present (no forecasts), :blind (no measurements), :stated (users' estimates), "
                ":exact (true run times), or :unsearched (memetic stops at its first plan)")
        .option("--policy", "NAME", parse_into(policy_, model::parse_policy),
                "By default earliest-end for a batch, else least-slowdown")
        .option(
            "--effort", "N", number_into(effort_, 0, 1'000'000),
            "The search effort for each plan, in units of about 0.2 ms (default 100 for a batch, else 10)")
        .option("--cycle", "TIME", parse_into(cycle_, parse_duration),
                "The least time between plans (default 15m for a batch, else 0s)")
        .option("--seed", "N", number_into(comparison_.first_seed, 0LL, LLONG_MAX),
                "The first seed (default 1)")
        .option("--seeds", "N", number_into(comparison_.seeds, 1, 1000),
                "How many random scenarios to average over (default 1)")
        .option(
            "--threads", "N", number_into(comparison_.threads, 1, 256),
            "Simulations to run in parallel; results do not depend on it (default: one for each processor)")
        .option("--plot", "FILE", parse_into(plot_, checked_plot_file), "Draw the comparison, as an SVG");
  }

  ExitStatus run() {
    const simulation::ScenarioOptions setting = setting_.read();
    complete_comparison(setting);
    if (!session_.json()) fmt::print("{}; {}.\n\n", describe(setting), counted(comparison_.seeds, "seed"));
    std::fflush(stdout);
    const std::vector<simulation::StrategyResult> results = simulation::compare(comparison_, system_clock());
    if (!session_.print_if_json({{"setting", describe(setting)},
                                 {"first_seed", comparison_.first_seed},
                                 {"results", simulation::to_json(results)}}))
      print(results);
    if (!plot_.empty()) replace_file(plot_, simulation::plot(results, simulation::nonzero_measures(results)));
    return ExitStatus::done;
  }

 private:
  void complete_comparison(const simulation::ScenarioOptions& setting) {
    comparison_.scenario = [&setting](std::uint64_t seed) {
      return simulation::make_scenario(setting, seed);
    };
    if (comparison_.strategies.empty()) {
      comparison_.strategies = simulation::parse_strategies(
          setting.workload == simulation::Workload::batch ? "round-robin:present,least-used:present,memetic"
                                                          : "easy:stated,easy,memetic");
    }
    simulation::PlanningOptions& planning = comparison_.planning =
        simulation::default_planning(setting.workload);
    planning.policy = policy_.value_or(planning.policy);
    planning.effort = effort_.value_or(planning.effort);
    planning.cycle = cycle_.value_or(planning.cycle);
    if (::isatty(STDERR_FILENO) != 0) comparison_.progress = show_runs_done;
  }

  static void print(std::span<const simulation::StrategyResult> results) {
    std::vector<std::vector<std::string>> rows = simulation::rows_of(results);
    for (std::string& heading : std::span(rows.front()).subspan(1)) heading.insert(0, ">");
    Table table(rows.front());
    for (const std::vector<std::string>& row : std::span(rows).subspan(1)) table.add(row);
    const std::string text = table.to_string();
    fmt::print("{}", text);
    if (text.find('(') != std::string::npos) fmt::print("\nBrackets give 95% confidence intervals.\n");
    const auto left_some = [](const simulation::StrategyResult& each) {
      return each.figure(simulation::Measure::unfinished).value > 0;
    };
    if (std::ranges::any_of(results, left_some))
      fmt::print(
          "Unfinished jobs never found room, or kept being killed. The other figures leave them out.\n");
  }

  Session& session_;
  SettingOptions setting_;
  simulation::Comparison comparison_{.threads = load::processor_count()};
  std::optional<model::Policy> policy_;
  std::optional<std::int64_t> effort_;
  std::optional<Seconds> cycle_;
  std::string plot_;
};

}  // namespace

void add_simulate(Session& session) {
  const Command command = session.command("simulate", "Compare ways to schedule, on a virtual clock");
  const auto simulate = std::make_shared<SimulateCommand>(session);
  simulate->declare(command);
  command.example("blomers simulate --seeds 5 --plot pool.svg")
      .example("blomers simulate --pool pool.xml --trace web.csv --fail-every 7d")
      .example("blomers simulate KTH-SP2.swf --algorithm fcfs,easy:stated,memetic")
      .action([simulate] { return simulate->run(); });
}

}  // namespace blomers::cli
