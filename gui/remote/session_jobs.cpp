// How a session polls the queue and the plan.
#include <algorithm>

#include "gui/remote/older_scheduler.hpp"
#include "gui/remote/parse.hpp"
#include "planner/formats/plans/plan_json.hpp"

namespace blomers::gui {
namespace {

constexpr std::size_t most_ended_tasks = 5000;

/// Both have the latest first.
SharedPast merge_past(const SharedPast& recent, const SharedPast& known, double since) {
  std::vector<EndedTask> all = *recent;
  for (const EndedTask& ended : *known) {
    if (ended.task.end <= since && all.size() < most_ended_tasks) all.push_back(ended);
  }
  return std::make_shared<const std::vector<EndedTask>>(std::move(all));
}

}  // namespace

void Session::poll_queue() {
  constexpr int most_unfinished_jobs = 1000;
  if (pending_polls_.contains("queue")) return;
  pending_polls_.insert("queue");
  call_either_way<JobList>(*this, "jobs.list", Json::object(), {{"limit", most_unfinished_jobs}}, read_queue,
                           [this](Result<JobList> result) {
                             pending_polls_.remove("queue");
                             if (!result.value) return set_fault(result.error);
                             jobs_ = std::move(result.value->jobs);
                             unfinished_jobs_ = result.value->unfinished;
                             Q_EMIT jobs_changed();
                           });
}

const QueuedJob* Session::find_job(qint64 id) const {
  if (!jobs_) return nullptr;
  const auto found = std::ranges::find(*jobs_, id, &QueuedJob::id);
  return found != jobs_->end() ? &*found : nullptr;
}

void Session::poll_search() {
  if (pending_polls_.contains("plan")) return;
  pending_polls_.insert("plan");
  call<Search>({}, "schedule.status", {}, read_search, [this](Result<Search> status) {
    pending_polls_.remove("plan");
    if (!status.value) return set_fault(status.error);
    search_ = std::move(*status.value);
    Q_EMIT search_changed();
    if (search_.revision != plan_revision_ && plan_due_.hasExpired()) poll_plan(search_.revision);
  });
}

// Ended tasks are fetched first, so that one which ends in between is briefly missing, never shown twice.
void Session::poll_plan(qint64 revision) {
  using namespace std::chrono_literals;
  constexpr double day = 86400;
  constexpr double overlap = 10;
  // Only now and then all of the past is fetched, for the ends that were reported late or were retried.
  const SharedPast known = past_ && !past_->empty() && !whole_past_due_.hasExpired() ? past_ : nullptr;
  const double since = known ? known->front().task.end - overlap : now() - day;
  if (!known) whole_past_due_.setRemainingTime(2min);
  const auto read_ended = [known, since](const Json& result) {
    return known ? merge_past(read_past(result), known, since) : read_past(result);
  };
  const auto read_plan = [](const Json& result) {
    return std::make_shared<const model::PlanRecord>(formats::plan_from_json(result));
  };
  const auto fetch_plan = [this, revision, read_plan](const Result<SharedPast>& past) {
    call_either_way<SharedPlan>(*this, "schedule.get", Json::object(), {{"coarse", true}}, read_plan,
                                [this, revision, past](Result<SharedPlan> plan) {
                                  pending_polls_.remove("plan");
                                  if (!plan.value) return set_fault(plan.error);
                                  plan_ = std::move(*plan.value);
                                  past_ = past.value.value_or(nullptr);
                                  plan_revision_ = revision;
                                  plan_due_.setRemainingTime(std::ssize(plan_->placements) * 1ms);
                                  Q_EMIT plan_changed();
                                });
  };
  pending_polls_.insert("plan");
  call<SharedPast>({}, "schedule.past", {{"since", since}, {"limit", most_ended_tasks}}, read_ended,
                   fetch_plan);
}

}  // namespace blomers::gui
