// blomers plan: plans a file's jobs, here or on the scheduler, and changes nothing.
#include <algorithm>
#include <memory>

#include "cli/client/requests.hpp"
#include "cli/client/submission.hpp"
#include "cli/commands/commands.hpp"
#include "cli/options/plan_search.hpp"
#include "cli/options/readers.hpp"
#include "cli/output/plan_comparison.hpp"
#include "cli/output/plan_output.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "planner/baselines/algorithms.hpp"
#include "planner/formats/plans/plan_json.hpp"

namespace blomers::cli {
namespace {

std::string parse_problem_format(const std::string& text) {
  std::string name = to_lower(text);
  if (name == "xml" || name == "json") return "jobs";
  if (name == "jobs" || name == "etc" || name == "jobshop" || name == "flexible") return name;
  throw InputError(in_quotes(text) +
                   " is not one of jobs, etc, jobshop and flexible; --as sets the format of the output");
}

class PlanCommand {
 public:
  explicit PlanCommand(Session& session) : session_(session) {}

  void declare(const Command& command) {
    command.argument("FILE", file_, "A job file, ours or DAGMan, JSDL, WfFormat or DAX; - for standard input")
        .option("--format", "NAME", parse_into(format_, parse_problem_format),
                "jobs (the default), or a benchmark's: etc, jobshop or flexible");
    search_.declare(command);
    command.flag("--compare", compare_, "Compare all the algorithms; they share the time limit (default 5s)");
    output_.declare(command);
  }

  ExitStatus run() {
    const Instant start = system_clock().monotonic();
    output_.check(session_, {file_, search_.pool_file});
    if (format_.empty()) format_ = to_lower(file_).ends_with(".fjs") ? "flexible" : "jobs";
    if (const auto limit = search_.limit(Seconds{compare_ ? 5.0 : 1.0})) deadline_ = start + *limit;
    const bool complete = format_ != "jobs" || !search_.pool_file.empty() ? plan_here() : plan_on_scheduler();
    return complete ? ExitStatus::done : ExitStatus::incomplete_plan;
  }

 private:
  model::PlanRecord deliver(const PlanMaker& make_plan, const Json* answer = nullptr) {
    model::PlanRecord plan = compare_ ? compare_algorithms(make_plan, deadline_, search_.algorithm, session_)
                                      : make_plan(search_.algorithm, deadline_);
    if (compare_) {
      output_.save(plan);
    } else {
      output_.deliver(plan, session_, answer);
    }
    return plan;
  }

  bool plan_here() {
    const LocalProblem local = read_local_problem(file_, format_, search_);
    if (deadline_)
      *deadline_ -=
          output_.likely_time(local.named.problem.tasks.size() + local.named.outline.unplaced.size());
    return deliver([&](model::Algorithm algorithm, std::optional<Instant> deadline) {
             SearchOptions options = search_;
             options.algorithm = algorithm;
             return search_plan(local.named, options, deadline);
           })
        .complete();
  }

  /// The scheduler plans its queue too, but only the file's own jobs count for the exit status.
  bool plan_on_scheduler() {
    if (search_.origin) throw InputError("--origin needs --pool: the scheduler plans from now");
    Json params = preview_params_of(file_);
    params["seed"] = search_.seed;
    if (search_.policy) params["policy"] = model::policy_name(*search_.policy);
    if (search_.generations > 0) params["generations"] = search_.generations;
    Json answer;
    const model::PlanRecord plan = deliver(
        [&](model::Algorithm algorithm, std::optional<Instant> deadline) {
          constexpr Seconds longest{60};  // that a scheduler gives to a preview
          wire::Client& scheduler = session_.scheduler();
          const Seconds left =
              deadline ? std::clamp(*deadline - system_clock().monotonic(), Seconds{0}, longest) : longest;
          params["algorithm"] = planner::name_of(algorithm);
          params["time_limit"] = left.count();
          answer = with_hints(params, output_.hints(session_), [&](const Json& hinted) {
            return call_in_parts(scheduler, "plan.preview", hinted, left + wire::default_call_timeout);
          });
          return formats::plan_from_json(answer);
        },
        &answer);
    std::vector<std::string> previewed = string_list_member(answer, "previewed");
    std::ranges::sort(previewed);
    return std::ranges::none_of(plan.jobs, [&](const model::PlannedJob& job) {
      return (job.unplaced > 0 || job.lateness > 0) && job.id == 0 &&
             std::ranges::binary_search(previewed, job.name);
    });
  }

  Session& session_;
  std::string file_;
  std::string format_;
  bool compare_ = false;
  SearchOptions search_;
  PlanOutput output_;
  std::optional<Instant> deadline_;
};

}  // namespace

void add_plan(Session& session) {
  const Command command = session.command("plan", "Plan a file's jobs without submitting them");
  const auto plan = std::make_shared<PlanCommand>(session);
  plan->declare(command);
  command.example("blomers plan examples/film.xml --pool examples/pool.xml --export film.svg")
      .example("blomers plan jobs.xml --pool pool.xml --compare")
      .example("blomers plan ft10 --format jobshop --time-limit 10s --json")
      .action([plan] { return plan->run(); });
}

}  // namespace blomers::cli
