// Counts the anomaly rule's hits and false alarms on labelled series. No figure depends on the machine.
//
//     bench-alerts FOLDER     which holds CSV files of CPU use in percent, and anomaly-windows.json
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/file.hpp"
#include "core/json.hpp"
#include "reports/flat/flat_report.hpp"
#include "reports/forecast/csv.hpp"
#include "scheduler/alerts/detection/alert_manager.hpp"
#include "scheduler/alerts/detection/rule_evaluator.hpp"

namespace blomers::bench {
namespace {

struct Span {
  Timestamp from;
  Timestamp to;

  bool holds(Timestamp time) const { return from <= time && time <= to; }
};

struct LabelledSeries {
  std::string name;
  std::vector<forecast::Sample> samples;
  std::vector<Span> windows;
};

struct Score {
  std::size_t windows = 0;
  std::ptrdiff_t hits = 0;
  std::ptrdiff_t false_alarms = 0;
  double days = 0;
};

std::vector<LabelledSeries> read_labelled(const std::filesystem::path& folder) {
  const std::string file = folder / "anomaly-windows.json";
  const Json labels = parse_json(read_text_file(file, forecast::max_csv_size), file);
  const auto time_of = [](const Json& text) { return parse_timestamp(text.get<std::string>()); };
  std::vector<LabelledSeries> all;
  for (const auto& [name, windows] : labels.items()) {
    LabelledSeries& series = all.emplace_back(LabelledSeries{
        name, forecast::read_samples(read_text_file(folder / name, forecast::max_csv_size), name)});
    for (const Json& window : windows)
      series.windows.push_back({time_of(window.at(0)), time_of(window.at(1))});
  }
  return all;
}

/// When people would have been told of a new alert, by the scheduler's own rules and grouping.
std::vector<Timestamp> alarms_of(const LabelledSeries& series, const alerts::Rules& rules) {
  ManualClock clock(series.samples.front().time);
  alerts::RuleEvaluator evaluator(clock, rules);
  alerts::AlertManager manager(clock, {});
  std::vector<Timestamp> alarms;
  for (const forecast::Sample& sample : series.samples) {
    clock.advance(sample.time - clock.utc());
    const reports::FlatReport cpu(reports::Resource::cpu, {{"status", "ok"}, {"used", sample.value / 100}},
                                  sample.time);
    alerts::NodeReading node{series.name, series.name};
    node.reports[cpu.resource] = &cpu;
    evaluator.check(node);
    for (const alerts::Change& change : manager.update(evaluator.take_evaluation(), {}, rules.group_wait)) {
      if (change.notify && !change.alert.ended) alarms.push_back(sample.time);
    }
  }
  return alarms;
}

Score score_of(std::span<const LabelledSeries> all, const alerts::Rules& rules) {
  Score score;
  for (const LabelledSeries& series : all) {
    const std::vector<Timestamp> alarms = alarms_of(series, rules);
    score.windows += series.windows.size();
    score.hits += std::ranges::count_if(series.windows, [&](const Span& window) {
      return std::ranges::any_of(alarms, [&](Timestamp alarm) { return window.holds(alarm); });
    });
    score.false_alarms += std::ranges::count_if(alarms, [&](Timestamp alarm) {
      return std::ranges::none_of(series.windows, [&](const Span& window) { return window.holds(alarm); });
    });
    score.days += (series.samples.back().time - series.samples.front().time) / std::chrono::days{1};
  }
  return score;
}

void print_row(std::string_view title, const Score& score) {
  fmt::print("| {} | {} of {} | {} | {:.0f} |\n", title, score.hits, score.windows, score.false_alarms,
             score.days);
}

void print_scores(const std::vector<LabelledSeries>& all) {
  // With one reading every five minutes, a wait for related symptoms would last that long.
  alerts::Rules rules{.group_wait = Seconds{0}};
  fmt::print("| series | windows hit | false alarms | days |\n| --- | --- | --- | --- |\n");
  for (const LabelledSeries& series : all) print_row(series.name, score_of({&series, 1}, rules));
  print_row("all", score_of(all, rules));
  for (const double margin : {0.0, 0.8, 1.0, 1.5, 2.0}) {
    rules.anomaly_margin = margin;
    print_row(fmt::format("all, with a margin of {}", margin), score_of(all, rules));
  }
}

}  // namespace
}  // namespace blomers::bench

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw blomers::InputError("usage: bench-alerts FOLDER");
    blomers::bench::print_scores(blomers::bench::read_labelled(argv[1]));
    return 0;
  } catch (const std::exception& error) {
    fmt::print(stderr, "bench-alerts: {}\n", error.what());
    return 2;
  }
}
