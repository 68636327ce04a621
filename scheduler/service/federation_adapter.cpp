#include "scheduler/service/federation_adapter.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/log.hpp"
#include "planner/model/conversion/matching.hpp"
#include "planner/model/conversion/named_problem.hpp"
#include "scheduler/queue/state/jobs/free_resources.hpp"
#include "scheduler/queue/trial_plan.hpp"

namespace blomers::service {
namespace {

std::optional<model::Period> plan_last(PlanInputs inputs, model::Job job, Timestamp now) {
  const std::vector<model::Job> added{std::move(job)};
  // Most queries ask for something that this site lacks, and need no plan.
  const bool fits = model::make_problem(added, nodes::make_pool(*inputs.pool, added), {.origin = now})
                        .outline.unplaced.empty();
  if (!fits || inputs.queue.task_count() > model::max_tasks / 2) return std::nullopt;
  const TrialPlan trial(std::move(inputs), now);
  const queue::Schedule tried = trial.with(added, TrialPlan::Order::last);
  const auto is_no_later = [&](const model::PlannedJob& before) {
    return tried.planned(before.id)->end.value_or(model::never) <= before.end.value_or(model::never) + 1e-3;
  };
  const std::optional<double> end = tried.planned(TrialPlan::id_of(0))->end;
  if (!end || !std::ranges::all_of(trial.without().plan.jobs, is_no_later)) return std::nullopt;
  return model::Period{now, now + Seconds{*end}};
}

}  // namespace

void FederationAdapter::connect(Hooks hooks) {
  jobs_.observe(std::move(hooks.queue_changed));
  planning_.observe(std::move(hooks.plan_changed));
  planning_.search_with(std::move(hooks.search));
}

std::vector<queue::JobId> FederationAdapter::queued_jobs() const {
  std::vector<JobId> ids;
  ids.reserve(jobs_.queue().jobs().size());
  for (const auto& [id, job] : jobs_.queue().jobs()) ids.push_back(id);
  return ids;
}

std::optional<federation::JobStatus> FederationAdapter::status(JobId id) const {
  const queue::QueuedJob* job = jobs_.queue().find(id);
  if (job == nullptr) return std::nullopt;
  const auto& schedule = planning_.schedule();
  const model::PlannedJob* planned = schedule ? schedule->planned(id) : nullptr;
  if (planned == nullptr) return federation::JobStatus{*job};
  federation::JobStatus status{
      .queued = *job, .planned = true, .unplaced_or_late = planned->unplaced > 0 || planned->lateness > 0};
  if (planned->end) status.expected_end = schedule->plan.origin + Seconds{*planned->end};
  status.estimated = !planned->prediction || planned->prediction->basis > model::Basis::time_limit;
  return status;
}

void FederationAdapter::add_hosted(model::Job job, federation::Serial serial, const Save& save) {
  if (const auto namesake = jobs_.journal().latest_named(job.user, job.name); namesake && !namesake->end)
    job.name += fmt::format("#{:x}", serial);
  jobs_.add_hosted(job, save);
}

void FederationAdapter::try_job(std::function<model::Job()> make_job,
                                std::function<void(std::optional<model::Period>)> answer) {
  planning_.when_current([this, make_job = std::move(make_job), answer = std::move(answer)] {
    auto trial = [&executor = executor_, inputs = planning_.inputs(), make_job, now = executor_.utc(),
                  answer](const std::stop_token&) mutable {
      std::optional<model::Period> period;
      log::failures_of([&] { period = plan_last(std::move(inputs), make_job(), now); });
      executor.post([answer, period] { answer(period); });
    };
    if (!worker_(std::move(trial))) answer(std::nullopt);
  });
}

std::optional<int> FederationAdapter::idle_threads() const {
  return planning_.searching() ? std::nullopt : std::optional(planning_.settings().threads);
}

federation::PoolStatus FederationAdapter::pool_status() const {
  federation::PoolStatus status{.pool = nodes::make_pool(*pool_.snapshot(), {}),
                                .jobs = jobs_.queue().jobs().size()};
  std::erase_if(status.pool.nodes,
                [](const model::Node& node) { return node.unavailable == model::monitored; });
  for (const auto& [id, job] : jobs_.queue().jobs())
    status.running_jobs += job.waiting() < job.task_count() ? 1 : 0;
  const queue::FreeResources room(jobs_.queue(), status.pool, executor_.utc());
  for (const model::Node& node : status.pool.nodes) {
    if (node.unavailable.empty())
      status.free_cores += std::max(room.offered(node).cores - room.cores_held(node.name), 0);
  }
  return status;
}

std::optional<federation::NodeMatch> FederationAdapter::match(const model::Job& job) const {
  const model::Pool pool = nodes::make_pool(*pool_.snapshot(), {&job, 1});
  const model::Task& task = job.tasks.at(0);
  model::Matcher matcher(pool);
  if (!matcher.obstacles(task, job.user, task.estimate).empty()) return std::nullopt;
  const queue::FreeResources room(jobs_.queue(), pool, executor_.utc());
  const queue::Demand demand = queue::demand_of({0, job, {}}, model::copy_name(task, 0), task.cores);
  federation::NodeMatch found;
  for (const model::Index node : matcher.fitting_nodes(task, job.user, task.estimate)) {
    ++found.fitting;
    found.fitting_now += room.fits(pool.nodes[node], demand, task.estimate) ? 1 : 0;
  }
  return found;
}

std::optional<federation::AvailableNode> FederationAdapter::any_available_node() const {
  for (const nodes::NodeSnapshot& node : pool_.snapshot()->nodes) {
    const nodes::LiveNode* live = pool_.registry().find(node.name);
    if (live != nullptr && node.unavailable.empty())
      return federation::AvailableNode{node.name, nodes::has_loopback_agent(*live)};
  }
  return std::nullopt;
}

}  // namespace blomers::service
