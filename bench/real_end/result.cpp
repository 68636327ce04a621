#include "bench/real_end/result.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>

namespace blomers::real_end {
namespace {

using Numbers = std::vector<double>;

/// The promise that was in force a quarter of the way through.
std::optional<Promise> after_a_quarter(const Run& run) {
  const auto later = std::ranges::upper_bound(run.promises, run.makespan / 4, {}, &Promise::time);
  if (later == run.promises.begin()) return std::nullopt;
  Promise promise = *std::prev(later);
  promise.time = run.makespan / 4;
  return promise;
}

std::optional<Promise> once_done(const Run& run, int tasks) {
  const auto found = std::ranges::lower_bound(run.promises, tasks, {}, &Promise::done);
  return found != run.promises.end() ? std::optional(*found) : std::nullopt;
}

/// Of the time that was left, too long or too short.
double factor_off(const Promise& promise, const Run& run) {
  const double ratio =
      std::max(promise.expected - promise.time, Seconds{1e-3}) / (run.makespan - promise.time);
  return std::max(ratio, 1 / ratio);
}

struct Figures {
  Numbers over_greedy;
  std::array<Numbers, 2> over_greedy_by_run;
  Numbers over_parallel;
  Numbers over_plan;
  Numbers quarter;
  Numbers repeat;
  Numbers in_time;

  void add(const Result& result) {
    constexpr int some_tasks = 5;
    for (std::size_t number = 0; number < result.runs.size(); ++number) {
      const Run& run = result.runs[number];
      over_greedy.push_back(run.makespan / result.greedy);
      over_greedy_by_run.at(number).push_back(over_greedy.back());
      over_plan.push_back(run.makespan / result.planned);
      if (result.parallel) over_parallel.push_back(run.makespan / *result.parallel);
      if (const auto promise = number == 0 ? after_a_quarter(run) : once_done(run, 0))
        (number == 0 ? quarter : repeat).push_back(factor_off(*promise, run));
      if (const auto promise = once_done(run, some_tasks))
        in_time.push_back(run.makespan <= promise->cautious ? 1 : 0);
    }
  }
};

Figures figures_of(std::span<const Result> results, const std::function<bool(const Workload&)>& counts) {
  Figures figures;
  for (const Result& result : results) {
    if (counts(result.workload)) figures.add(result);
  }
  return figures;
}

double mean_of(const Numbers& numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), 0.0) / static_cast<double>(numbers.size());
}

std::string mean(const Numbers& numbers) {
  return numbers.empty() ? "-" : fmt::format("{:.2f}", mean_of(numbers));
}

std::string mean_and_worst(const Numbers& numbers) {
  return numbers.empty() ? "-" : fmt::format("{}; {:.2f}", mean(numbers), std::ranges::max(numbers));
}

std::string median_and_worst(Numbers numbers) {
  if (numbers.empty()) return "-";
  std::ranges::sort(numbers);
  return fmt::format("{:.2f}; {:.2f}", (numbers[(numbers.size() - 1) / 2] + numbers[numbers.size() / 2]) / 2,
                     numbers.back());
}

std::string share(const Numbers& numbers) {
  return numbers.empty() ? "-" : fmt::format("{:.0f}%", 100 * mean_of(numbers));
}

std::string headline_table(const Figures& all) {
  const std::vector<std::array<std::string, 3>> rows{
      {fmt::format("{} runs", all.over_greedy.size()), "Measured", "Target"},
      {"---", "---", "---"},
      {"Makespan over the greedy rival's: mean; worst", mean_and_worst(all.over_greedy), "0.84; 1.03"},
      {"Over GNU parallel's, on sweeps: mean; worst", mean_and_worst(all.over_parallel), ""},
      {"Over our own plan, given the true times", mean(all.over_plan), "1.18"},
      {"The promise a quarter into a first run, factor off: median; worst", median_and_worst(all.quarter),
       "1.2"},
      {"The first promise of a repeat, factor off: median; worst", median_and_worst(all.repeat), "1.1"},
      {"Jobs that end by their cautious end, as given once five tasks have ended", share(all.in_time),
       "85 to 95%"}};
  std::string text;
  for (const auto& row : rows) text += fmt::format("| {} |\n", fmt::join(row, " | "));
  return text;
}

}  // namespace

std::string tables(std::span<const Result> results) {
  std::string text = headline_table(figures_of(results, [](const Workload& workload) {
    return std::ranges::count(std::span(kinds).first(headline_kinds), workload.kind) > 0;
  }));
  text +=
      "\n| Workload | Speeds | Over greedy, first run | Repeat | Over the plan | Promise at a quarter | Of a "
      "repeat | By cautious end |\n| --- | --- | --- | --- | --- | --- | --- | --- |\n";
  for (const std::string& kind : kinds) {
    for (const bool given : {true, false}) {
      const Figures some = figures_of(results, [&](const Workload& workload) {
        return workload.kind == kind && workload.speeds_given == given;
      });
      if (some.over_greedy.empty()) continue;
      text += fmt::format("| `{}` | {} | {} | {} | {} | {} | {} | {} |\n", kind, given ? "given" : "learned",
                          mean_and_worst(some.over_greedy_by_run[0]),
                          mean_and_worst(some.over_greedy_by_run[1]), mean(some.over_plan),
                          median_and_worst(some.quarter), median_and_worst(some.repeat), share(some.in_time));
    }
  }
  return text;
}

std::string raw_results(std::span<const Result> results) {
  std::string text = "workload\tseed\tspeeds\trun\tmakespan\tgreedy\tparallel\tplanned\texpected\tcautious\n";
  const auto field = [](std::optional<Seconds> time) {
    return time ? fmt::format("{:.2f}", time->count()) : "-";
  };
  for (const Result& result : results) {
    for (const Run& run : result.runs) {
      const bool first = &run == &result.runs.front();
      const std::optional<Promise> promise = first ? after_a_quarter(run) : once_done(run, 0);
      text += fmt::format("{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\n", result.workload.kind, result.workload.seed,
                          result.workload.speeds_given ? "given" : "learned", first ? "first" : "repeat",
                          field(run.makespan), field(result.greedy), field(result.parallel),
                          field(result.planned),
                          promise ? field(promise->expected) + '\t' + field(promise->cautious) : "-\t-");
    }
  }
  return text;
}

}  // namespace blomers::real_end
