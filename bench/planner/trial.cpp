#include "bench/planner/trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <map>

#include "bench/planner/rounds.hpp"
#include "bench/workload/staged_jobs.hpp"
#include "core/error.hpp"
#include "core/file.hpp"
#include "core/text.hpp"
#include "planner/formats/jobs.hpp"
#include "planner/formats/pools/benchmarks.hpp"
#include "planner/formats/pools/pools.hpp"
#include "planner/genetic/stop_rule.hpp"
#include "planner/planner.hpp"
#include "planner/verifier/verifier.hpp"

namespace blomers::bench {
namespace {

class ProcessorClock final : public Clock {
 public:
  explicit ProcessorClock(int threads) : threads_(threads) {}

  Timestamp utc() const override { return system_clock().utc(); }
  Instant monotonic() const override {
    return Instant{Seconds{static_cast<double>(std::clock()) / CLOCKS_PER_SEC / threads_}};
  }

 private:
  int threads_;
};

/// The text is "tasks nodes seed". An even seed gives irregular sizes.
model::Problem read_staged(std::string_view text, const std::string& file) {
  std::vector<int> numbers;
  for (const std::string_view word : split(text)) numbers.push_back(parse_number<int>(word).value_or(0));
  if (numbers.size() != 3 || std::ranges::min(numbers) < 1)
    throw InputError({file, 1}, "expected: tasks nodes seed");
  return staged_jobs({numbers[0], numbers[1], static_cast<std::uint64_t>(numbers[2]), numbers[2] % 2 == 0});
}

model::Problem read_problem(const std::string& format, const std::vector<std::string>& files) {
  const std::string text = read_text_file(files[0], formats::max_input_size);
  if (format == "etc") return formats::read_etc(text, files[0]).problem;
  if (format == "jobshop") return formats::read_jobshop(text, files[0]).problem;
  if (format == "flexible") return formats::read_flexible(text, files[0]).problem;
  if (format == "staged") return read_staged(text, files[0]);
  if (format != "jobs" || files.size() != 2)
    throw InputError("expected etc, jobshop, flexible, shop, project or staged and a file, or jobs and two");
  const Timestamp now = system_clock().utc();
  const auto pool = formats::read_pool(read_text_file(files[1], formats::max_input_size), files[1]);
  return model::make_problem(formats::read_jobs(text, files[0], now), model::make_pool(pool), {now}).problem;
}

model::NamedProblem read_trial(const Trial& trial) {
  if (trial.format != "shop" && trial.format != "project") return {read_problem(trial.format, trial.files)};
  const auto as_jobs = trial.format == "shop" ? jobshop_as_jobs : project_as_jobs;
  return as_jobs(read_text_file(trial.files[0], formats::max_input_size), trial.files[0], trial.setting);
}

}  // namespace

void leave_out(planner::Parts& parts, const std::string& name) {
  const std::map<std::string, bool*> switches{{"population", &parts.population},
                                              {"recombination", &parts.recombination},
                                              {"mutation", &parts.mutation},
                                              {"local-search", &parts.local_search},
                                              {"diversity", &parts.diversity},
                                              {"migration", &parts.migration},
                                              {"critical-path", &parts.critical_path},
                                              {"forward-backward", &parts.forward_backward},
                                              {"special-searches", &parts.special_searches},
                                              {"prices", &parts.prices},
                                              {"vectors", &parts.vector_instructions}};
  if (!switches.contains(name)) throw InputError("there is no part " + in_quotes(name));
  *switches.at(name) = false;
}

void run_trial(Trial trial) {
  const ProcessorClock processor_clock(trial.request.threads);
  const Clock& clock = trial.processor_time ? processor_clock : system_clock();
  const Instant start = clock.monotonic();
  const model::NamedProblem named = read_trial(trial);
  const model::Problem& problem = named.problem;
  const model::Time delay = delay_of(trial.setting);

  std::atomic<bool> at_bound = false;
  std::string lines;
  const auto note = [&](const model::Plan& plan) {
    lines += fmt::format("{:.4f}\t{:.4f}\t{:.4f}\n", (clock.monotonic() - start).count(),
                         plan.makespan - delay, plan.lower_bound - delay);
    at_bound = plan.makespan - delay <= trial.proven_bound;
  };
  trial.request.stop =
      planner::stop_on_any({planner::stop_at(clock, start + trial.limit), planner::stop_when_set(at_bound)});
  trial.request.progress = note;
  const model::Plan plan = named.earlier ? search_in_rounds(named, trial.request, trial.parts, clock)
                                         : planner::plan(problem, trial.request, trial.parts);
  note(plan);

  verifier::require_valid(problem, plan);
  if (!std::ranges::all_of(plan.placements, &model::Placement::placed)) throw Error("a task is unplaced");
  fmt::print("{}", lines);
}

}  // namespace blomers::bench
