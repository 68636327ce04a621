// How soon work with wrong estimates really ends, beside greedy runners, and how true the promises were.
#include <fmt/format.h>

#include <atomic>
#include <future>

#include "bench/real_end/real_run.hpp"
#include "bench/real_end/virtual_run.hpp"
#include "core/arguments/command_line.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "planner/formats/sweeps.hpp"
#include "planner/genetic/stop_rule.hpp"
#include "planner/model/conversion/named_problem.hpp"
#include "planner/planner.hpp"

namespace {

using namespace blomers;
using namespace blomers::real_end;

struct Options {
  std::string traces;
  std::string workloads = fmt::format("{}", fmt::join(kinds, ","));
  std::string speeds = "given,learned";
  std::string raw;
  std::uint64_t first_seed = 101;  ///< the lower ones served to develop on
  std::uint64_t seeds = 8;
  std::size_t side_by_side = 1;
  Seconds plan_time{0.2};
  bool real = false;
  bool speculative = false;
  bool verbose = false;
};

Seconds plan_with_true_times(const Workload& workload, Seconds limit) {
  std::vector<model::Job> jobs;
  for (std::size_t job = 0; job < workload.jobs.size(); ++job) {
    jobs.push_back(read_job(workload, job));
    jobs.back().user.clear();
    jobs.back().start = Timestamp{} + workload.jobs[job].arrival;
  }
  for (const Step& step : workload.steps)
    std::ranges::find(jobs[step.job].tasks, model::base_name(step.name), &model::Task::name)
        ->copy_estimates.push_back(step.length);
  model::Pool pool;
  for (const Node& node : workload.nodes)
    pool.nodes.push_back({.name = node.name, .speed = node.speed, .total = {node.cores - node.busy}});
  const model::Request request{.stop = planner::stop_at(system_clock(), system_clock().monotonic() + limit)};
  return Seconds{planner::plan(model::make_problem(jobs, pool, {}).problem, request).makespan};
}

/// Each has its workload and its plan, and is yet to be run.
std::vector<Result> prepare(const Options& options) {
  const std::vector<std::string> traces = options.traces.empty()
                                              ? std::vector<std::string>{}
                                              : formats::find_files(options.traces + "/*.json", "");
  if (traces.empty() && !options.traces.empty()) throw InputError({options.traces}, "it has no *.json");
  std::vector<Result> results;
  for (const std::string_view kind : split(options.workloads, ",")) {
    if (std::ranges::count(kinds, kind) == 0) throw InputError("there is no workload " + in_quotes(kind));
    if (kind == "trace" && traces.empty()) continue;
    for (std::uint64_t seed = options.first_seed; seed < options.first_seed + options.seeds; ++seed) {
      Result result{make_workload(std::string(kind), seed, traces)};
      result.planned = plan_with_true_times(result.workload, options.plan_time);
      result.workload.speculative = options.speculative;
      for (const std::string_view speeds : split(options.speeds, ",")) {
        if (speeds != "given" && speeds != "learned") throw InputError("speeds are given or learned");
        results.emplace_back(result).workload.speeds_given = speeds == "given";
      }
    }
  }
  return results;
}

ExitStatus measure(const Options& options) {
  std::vector<Result> results = prepare(options);
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < results.size(); index = next++) {
      const Result given = results[index];
      results[index] =
          options.real ? run_for_real(given.workload) : run_virtually(given.workload, options.verbose);
      results[index].planned = given.planned;
    }
  };
  std::vector<std::future<void>> workers(options.side_by_side);
  for (std::future<void>& worker : workers) worker = std::async(std::launch::async, work);
  for (std::future<void>& worker : workers) worker.get();
  fmt::print("{}", tables(results));
  if (!options.raw.empty()) replace_file(options.raw, raw_results(results));
  return ExitStatus::done;
}

}  // namespace

int main(int argc, char** argv) {
  CommandLine line("bench-real-end", "Runs work with wrong estimates, twice, beside greedy runners.");
  Options options;
  using Text = const std::string&;
  line.root()
      .flag("--real", options.real, "On the real services with tasks that sleep, and not in virtual time")
      .option("--traces", "DIR", options.traces, "WfFormat files; without them, no trace is run")
      .option("--workloads", "LIST", options.workloads, "Default: " + options.workloads)
      .option("--speeds", "LIST", options.speeds, "Whether the pool file has them (default: given,learned)")
      .option(
          "--seed", "N", [&](Text text) { options.first_seed = parse_whole_number(text, 0, 1'000'000); },
          "The first seed (default: 101)")
      .option(
          "--seeds", "N", [&](Text text) { options.seeds = parse_whole_number(text, 1, 10'000); },
          "How many (default: 8)")
      .option(
          "--jobs", "N", [&](Text text) { options.side_by_side = parse_whole_number(text, 1, 256); },
          "Workloads side by side (default: 1)")
      .option(
          "--plan-time", "DURATION", [&](Text text) { options.plan_time = parse_duration(text); },
          "For each plan with true times (default: 0.2s)")
      .flag("--speculative", options.speculative, "Mark every task as speculative")
      .option("--raw", "FILE", options.raw, "Also write a line for each run")
      .flag("--verbose", options.verbose, "Show each start and promise of a virtual run")
      .action([&] { return measure(options); });
  return line.run(argc, argv);
}
