#include "bench/proof/trial.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/file.hpp"
#include "simulation/presentation.hpp"

namespace blomers::simulation {
namespace {

const MeasureName& measure_named(Measure measure) {
  return *std::ranges::find(measures, measure, &MeasureName::measure);
}

void print_table(const std::vector<std::vector<std::string>>& rows) {
  for (const std::vector<std::string>& row : rows) {
    fmt::print("| {} |\n", fmt::join(row, " | "));
    if (&row == &rows.front())
      fmt::print("| {} |\n", fmt::join(std::vector<std::string>(row.size(), "---"), " | "));
  }
  fmt::print("\n");
}

void print_ratios(const Trial& trial, std::span<const StrategyResult> results) {
  std::vector<std::vector<std::string>> rows{{"ours over"}};
  for (const Measure measure : trial.measures) rows.front().emplace_back(measure_named(measure).heading);
  for (const StrategyResult& other : results.first(results.size() - 1)) {
    rows.push_back({name_of(other.strategy)});
    for (const Measure measure : trial.measures)
      rows.back().push_back(format_figure(results.back().over(other, measure), false, 1));
  }
  print_table(rows);
}

bool check_targets(const Trial& trial, std::span<const StrategyResult> results) {
  bool all = results.back().figure(Measure::unfinished).value == 0;
  for (const Target& target : trial.targets) {
    const auto other = std::ranges::find(results, target.baseline,
                                         [](const StrategyResult& each) { return name_of(each.strategy); });
    if (other == results.end()) continue;
    const double ratio = results.back().over(*other, target.measure).value;
    fmt::print("- {}: {} is {:.3f} of that of {}; the target is {}\n",
               ratio <= target.ratio ? "met" : "MISSED", measure_named(target.measure).heading, ratio,
               target.baseline, target.ratio);
    all = all && ratio <= target.ratio;
  }
  return all;
}

}  // namespace

Trial pool_trial() {
  Trial trial{"pool",
              "115 nodes with outside load and a ceiling of 80%",
              {.outside = OutsideLoad::office, .ceiling = 0.8},
              20,
              parse_strategies("round-robin:present least-used:present round-robin:wary least-used:wary "
                               "round-robin least-used heft "
                               "memetic:present memetic:wary memetic:exact:unsearched memetic:exact "
                               "memetic:stated memetic:unsearched memetic"),
              {Measure::overloads, Measure::overload_time, Measure::makespan}};
  for (const std::string_view baseline : {"round-robin:present", "least-used:present"}) {
    trial.targets.push_back({baseline, Measure::overloads, 0.2});
    trial.targets.push_back({baseline, Measure::makespan, 1});
  }
  return trial;
}

Trial queue_trial(const std::string& log) {
  Trial trial{"queue",
              "A generated stream of jobs on 100 processors",
              {.workload = Workload::stream, .tasks = 2000, .machines = 100},
              5,
              parse_strategies("easy:stated easy memetic:stated memetic:unsearched memetic"),
              {Measure::slowdown, Measure::mean_wait, Measure::longest_wait}};
  for (const std::string_view baseline : {"easy:stated", "easy"}) {
    trial.targets.push_back({baseline, Measure::slowdown, 0.7});
    trial.targets.push_back({baseline, Measure::longest_wait, 2});
  }
  if (log.empty()) return trial;
  trial.title = std::filesystem::path(log).filename();
  trial.setting = {.workload = Workload::log,
                   .log = swf::read_log(read_text_file(log, swf::max_file_size), log)};
  trial.seeds = 1;
  return trial;
}

Trial small_trial() {
  constexpr int tuesday_before_dawn = 24 + 4;
  return {"real",
          "8 nodes from 04:00 on a working day",
          {.tasks = 50,
           .machines = 8,
           .start_hour = tuesday_before_dawn,
           .outside = OutsideLoad::office,
           .ceiling = 0.8},
          3,
          parse_strategies("round-robin:present least-used:present memetic"),
          {Measure::overloads, Measure::overload_time, Measure::makespan}};
}

bool report(const Trial& trial, std::span<const StrategyResult> results) {
  fmt::print("\n## {}; seeds: {}\n\n", trial.title, trial.seeds);
  print_table(rows_of(results));
  print_ratios(trial, results);
  return check_targets(trial, results);
}

std::string plot(const Trial& trial, std::span<const StrategyResult> results) {
  std::vector<MeasureName> panels(trial.measures.size());
  std::ranges::transform(trial.measures, panels.begin(), measure_named);
  return plot(results, panels);
}

}  // namespace blomers::simulation
