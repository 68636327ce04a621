#include "cli/options/plan_search.hpp"

#include <fmt/format.h>
#include <pwd.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

#include "cli/client/submission.hpp"
#include "cli/options/readers.hpp"
#include "cli/output/plan_progress.hpp"
#include "core/file.hpp"
#include "planner/baselines/algorithms.hpp"
#include "planner/formats/jobs.hpp"
#include "planner/formats/pools/benchmarks.hpp"
#include "planner/formats/pools/pools.hpp"
#include "planner/genetic/stop_rule.hpp"
#include "planner/planner.hpp"
#include "planner/verifier/verifier.hpp"

namespace blomers::cli {
namespace {

int usual_thread_count() {
  constexpr int most = 16;
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? std::clamp(CPU_COUNT(&allowed), 1, most) : 1;
}

std::string own_user_name() {
  std::array<char, 4096> buffer{};
  passwd entry{};
  passwd* found = nullptr;
  getpwuid_r(getuid(), &entry, buffer.data(), buffer.size(), &found);
  return found ? found->pw_name : std::to_string(getuid());
}

std::string algorithm_help() {
  std::string help = "The planning algorithm:";
  for (const planner::NamedAlgorithm& each : planner::algorithms)
    help += fmt::format("\n  {}: {}", each.name, each.summary);
  return help;
}

void read_jobs_and_pool(LocalProblem& local, const std::string& file, const std::string& pool_file,
                        model::Situation situation) {
  local.jobs = jobs_of(file, situation.origin);
  const model::PoolFile written =
      formats::read_pool(read_text_file(pool_file, formats::max_input_size), pool_file);
  catch_interrupts();
  local.pool = model::make_pool(written);
  for (const auto& [user, share] : written.shares) situation.users[user].share = share;
  const std::string user = own_user_name();
  for (model::Job& job : local.jobs) {
    if (job.user.empty()) job.user = user;
  }
  local.named = model::make_problem(local.jobs, local.pool, situation);
}

}  // namespace

void SearchOptions::declare(const Command& command) {
  command.option("--pool", "FILE", pool_file, "Plan in this process, onto the nodes of this pool file")
      .option("--algorithm", "NAME", parse_into(algorithm, planner::algorithm_named), algorithm_help())
      .option("--policy", "NAME", parse_into(policy, model::parse_policy),
              "earliest-end (the default), fewest-late, shortest-wait, least-slowdown, even-load or packing")
      .option("--time-limit", "TIME", parse_into(time_limit, parse_duration),
              "The total time limit, including reading and printing (default 1s)")
      .option("--threads", "N", number_into(threads, 1, 256),
              "Threads to search on (default: one for each processor, up to 16)")
      .option("--seed", "N", number_into(seed, 0LL, LLONG_MAX), "The seed of the search (default 1)")
      .option("--generations", "N", number_into(generations, 1LL, LLONG_MAX),
              "Stop after this many generations; the same seed and threads then give the same plan")
      .option("--origin", "TIME", parse_into(origin, parse_timestamp),
              "Plan as if this were the current time (ISO 8601)")
      .flag("--progress", progress, "Report progress even if standard error is not a terminal");
}

std::optional<Seconds> SearchOptions::limit(Seconds usual) const {
  if (time_limit || generations > 0) return time_limit;
  return usual;
}

LocalProblem read_local_problem(const std::string& file, const std::string& format,
                                const SearchOptions& options) {
  const model::Situation situation{
      options.origin.value_or(std::chrono::floor<std::chrono::seconds>(system_clock().utc())),
      options.policy.value_or(model::Policy::earliest_end)};
  LocalProblem local;
  if (format == "jobs") {
    read_jobs_and_pool(local, file, options.pool_file, situation);
    return local;
  }
  if (!options.pool_file.empty())
    throw InputError(
        fmt::format("a file of the format {} brings its own machines, so it takes no --pool", format));
  const std::string text = read_text_file(file, formats::max_input_size);
  catch_interrupts();
  const auto read = format == "etc"       ? formats::read_etc
                    : format == "jobshop" ? formats::read_jobshop
                                          : formats::read_flexible;
  local.named = read(text, file);
  local.named.outline.origin = situation.origin;
  local.named.outline.policy = local.named.problem.policy = situation.policy;
  return local;
}

model::PlanRecord search_plan(const model::NamedProblem& named, const SearchOptions& options,
                              std::optional<Instant> deadline) {
  // What verifying a task, naming it and freeing it take.
  constexpr Seconds afterwards{2e-6};
  std::vector<model::StopRule> rules{planner::stop_when_set(interrupted())};
  if (deadline) {
    rules.push_back(planner::stop_at(
        system_clock(), *deadline - afterwards * static_cast<double>(named.problem.tasks.size())));
  }
  const std::string_view name = planner::name_of(options.algorithm);
  model::Request request{options.algorithm, options.seed, options.threads.value_or(usual_thread_count()),
                         options.generations, planner::stop_on_any(std::move(rules))};
  std::optional<ProgressLine> progress;
  if (options.progress || isatty(STDERR_FILENO) != 0) progress.emplace(name).follow(request);
  const model::Plan plan = planner::plan(named.problem, request);
  progress.reset();
  verifier::require_valid(named.problem, plan);
  return model::make_record(named, plan, name);
}

}  // namespace blomers::cli
