#include "scheduler/queue/methods/plan_methods.hpp"

#include <fmt/core.h>

#include <array>
#include <mutex>
#include <utility>

#include "core/json.hpp"
#include "planner/baselines/algorithms.hpp"
#include "planner/formats/plans/plan_json.hpp"
#include "planner/genetic/stop_rule.hpp"
#include "scheduler/queue/submission.hpp"
#include "wire/answer_on.hpp"

namespace blomers::service {
namespace {

/// How long before the plan was made its oldest running task began.
double head_start(const model::PlanRecord& plan) {
  double earliest = 0;
  for (const model::PlacedTask& placed : plan.placements) earliest = std::min(earliest, placed.start);
  return -earliest;
}

/// The plan as JSON text with one more member, and with its origin moved so that no time is negative.
std::string published_text(model::PlanRecord plan, std::string_view key, const Json& value) {
  const double shift = head_start(plan);
  const auto move = [shift](double& time) { time = std::round((time + shift) * 1e6) / 1e6; };
  plan.origin -= Seconds{shift};
  move(plan.makespan);
  move(plan.lower_bound);
  for (model::PlacedTask& placed : plan.placements) {
    move(placed.start);
    move(placed.end);
  }
  for (model::PlannedBlock& block : plan.blocks) {
    move(block.start);
    move(block.end);
  }
  for (model::PlannedJob& job : plan.jobs) {
    for (std::optional<double>* time : {&job.start, &job.end, &job.deadline}) {
      if (*time) move(**time);
    }
  }
  return formats::plan_json_text(plan).insert(1, fmt::format(R"("{}":{},)", key, dump_json(value)));
}

/// Adds the jobs to the copy of the queue, each in place of its user's job of that name, and gives their
/// names.
Json add_previewed(queue::Queue& queue, std::vector<model::Job> jobs, Timestamp now) {
  Json names = Json::array();
  queue::JobId unused_id = queue::trial_ids;
  for (model::Job& job : jobs) {
    names.push_back(job.name);
    if (const queue::QueuedJob* namesake = queue.named(job.user, job.name)) queue.retire(namesake->id(), now);
    queue.add({++unused_id, std::move(job), now});
  }
  return names;
}

/// A previewed job is published with no ID, since nothing can be asked about it.
model::PlanRecord without_trial_ids(model::PlanRecord plan) {
  const auto clear = [](model::JobId& id) { id = id > queue::trial_ids ? 0 : id; };
  for (model::PlannedJob& job : plan.jobs) clear(job.id);
  for (model::PlacedTask& task : plan.placements) clear(task.job_id);
  for (model::UnplacedTask& task : plan.unplaced) clear(task.job_id);
  for (model::PlannedBlock& block : plan.blocks) clear(block.job_id);
  return plan;
}

/// Of the jobs outside the window, it keeps the first few, and some more that a reader would look for.
model::PlanRecord with_fewer_jobs(const queue::Schedule& schedule) {
  constexpr std::size_t most_of_each = 500;
  model::PlanRecord plan = schedule.plan;
  std::set<queue::JobId> drawn;
  for (const model::PlannedBlock& block : plan.blocks) drawn.insert(block.job_id);
  std::array<std::size_t, 2> kept{};  // those that are well, and those in trouble
  plan.more_jobs = static_cast<int>(std::erase_if(plan.jobs, [&](const model::PlannedJob& job) {
    if (schedule.positions.contains(job.id) || drawn.contains(job.id) || job.id > queue::trial_ids)
      return false;
    return ++kept.at(job.unplaced > 0 || job.lateness > 0 ? 1 : 0) > most_of_each;
  }));
  return plan;
}

bool asks_for_coarse(const wire::Call& call) {
  return optional_member<bool>(call.params(), "coarse").value_or(false);
}

/// Makes `inputs` place every task, unless a connection could not carry the answer.
void ask_for_every_task(PlanInputs& inputs) {
  constexpr Bytes longest = mebibytes(200);
  constexpr std::size_t beside_names = 100;
  std::size_t size = 0;
  for (const auto& [id, job] : inputs.queue.jobs()) {
    for (std::size_t position = 0; !job.held() && position < job.job().tasks.size(); ++position) {
      size += static_cast<std::size_t>(job.copies_left(position)) *
              (beside_names + job.job().name.size() + job.job().tasks[position].name.size());
    }
  }
  if (std::cmp_greater(size, longest.count)) {
    throw wire::RpcError(
        wire::Fault::too_large,
        fmt::format(R"(a list of every task would pass the limit of {}; ask for the coarse plan, )"
                    R"(as "blomers schedule" does with no option)",
                    format_bytes(longest)));
  }
  inputs.detailed_tasks.reset();
}

}  // namespace

/// A schedule's text, made when it is first asked for.
struct PlanMethods::Rendering {
  std::shared_ptr<const queue::Schedule> schedule;
  std::int64_t revision = 0;
  std::once_flag once;
  std::string text;

  const std::string& get() {
    std::call_once(once, [this] { text = published_text(with_fewer_jobs(*schedule), "revision", revision); });
    return text;
  }
};

PlanMethods::PlanMethods(wire::Methods& methods, const Clock& clock, Planning& planning)
    : clock_(clock), planning_(planning) {
  using enum wire::Role;
  methods.add("schedule.get", reader, "coarse", [this](const wire::Call& call) {
    planning_.when_current([this, call, coarse = asks_for_coarse(call)] {
      coarse || !planning_.schedule()->window ? send_schedule(call) : send_every_task(call);
    });
  });
  methods.add("schedule.status", reader, "wait", [this](const wire::Call& call) {
    if (!optional_member<bool>(call.params(), "wait").value_or(false)) return send_status(call);
    planning_.when_current([this, call] { send_status(call); });
  });
  methods.add("plan.preview", reader, "text file jobs algorithm policy time_limit seed generations coarse",
              std::bind_front(&PlanMethods::preview, this));
}

void PlanMethods::send_schedule(const wire::Call& call) {
  if (!rendering_ || rendering_->revision != planning_.revision()) {
    rendering_ = std::make_shared<Rendering>();
    rendering_->schedule = planning_.schedule();
    rendering_->revision = planning_.revision();
  }
  constexpr std::size_t quick_to_write = 2000;
  const model::PlanRecord& plan = rendering_->schedule->plan;
  const auto send = [call, rendering = rendering_](const std::stop_token&) {
    call.reply_text(rendering->get());
  };
  plan.placements.size() + plan.unplaced.size() + plan.nodes.size() + plan.jobs.size() <= quick_to_write
      ? send({})
      : answer_on(renderings_, call, send);
}

/// The tasks of the window stay where they are, and the others follow them with no search.
void PlanMethods::send_every_task(const wire::Call& call) {
  answer_on(whole_plans_, call,
            [call, inputs = planning_.inputs(), revision = planning_.revision(),
             algorithm = planning_.settings().algorithm](const std::stop_token&) mutable {
              lower_thread_priority();
              ask_for_every_task(inputs);
              const model::Request request{.algorithm = algorithm, .stop = [] { return 1.0; }};
              model::PlanRecord plan = std::move(inputs.plan(inputs.now, request).plan);
              call.reply_text(published_text(std::move(plan), "revision", revision));
            });
}

void PlanMethods::send_status(const wire::Call& call) const {
  const model::PlanRecord& plan = planning_.schedule()->plan;
  const double shift = head_start(plan);
  Json progress = Json::array();
  for (const Planning::Step& step : planning_.progress()) {
    progress.push_back({{"time", unix_seconds(step.time)},
                        {"end", unix_seconds(step.end)},
                        {"bound", unix_seconds(step.bound)}});
  }
  call.reply({{"revision", planning_.revision()},
              {"searching", planning_.searching()},
              {"origin", unix_seconds(plan.origin) - shift},
              {"makespan", plan.makespan + shift},
              {"lower_bound", plan.lower_bound + shift},
              {"progress", std::move(progress)}});
}

void PlanMethods::preview(const wire::Call& call) {
  const Json& params = call.params();
  const Seconds limit{optional_member<double>(params, "time_limit").value_or(1)};
  if (limit < Seconds{0} || limit > Seconds{60}) refuse_member("time_limit", "from 0 to 60 seconds");
  model::Request request{.algorithm = planning_.settings().algorithm,
                         .seed = optional_member<std::uint64_t>(params, "seed").value_or(1),
                         .threads = planning_.settings().threads,
                         .generations = optional_member<std::uint32_t>(params, "generations").value_or(0)};
  if (const auto name = optional_member<std::string>(params, "algorithm"))
    request.algorithm = planner::algorithm_named(*name);
  PlanInputs inputs = planning_.inputs();
  if (const auto name = optional_member<std::string>(params, "policy"))
    inputs.rules.policy = model::parse_policy(*name);

  answer_on(previews_, call,
            [this, call, limit, request, inputs = std::move(inputs)](const std::stop_token& stop) mutable {
              lower_thread_priority();
              const Timestamp now = clock_.utc();
              request.stop = planner::stop_on_any({planner::stop_at(clock_, clock_.monotonic() + limit * 0.9),
                                                   [&stop] { return stop.stop_requested() ? 1.0 : 0.0; }});
              const Json names = add_previewed(inputs.queue, jobs_in(call, *inputs.pool, now), now);
              if (!asks_for_coarse(call)) ask_for_every_task(inputs);
              model::PlanRecord plan = without_trial_ids(with_fewer_jobs(inputs.plan(now, request)));
              call.reply_text(published_text(std::move(plan), "previewed", names));
            });
}

}  // namespace blomers::service
