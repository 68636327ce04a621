#include "scheduler/alerts/readings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "reports/flat/flat_report.hpp"
#include "scheduler/nodes/down_cause.hpp"

namespace blomers::service {
namespace {

using alerts::JobReading;
using JobReadings = std::map<queue::JobId, JobReading>;

/// Takes the first few jobs of one kind of trouble.
class JobQuota {
 public:
  explicit JobQuota(JobReadings& readings) : readings_(readings) {}

  void add(queue::JobId id) {
    if (taken_.size() < most_jobs_of_a_kind && taken_.insert(id).second) readings_[id].id = id;
  }

 private:
  JobReadings& readings_;
  std::set<queue::JobId> taken_;
};

bool waits_for_dispatcher(const queue::QueuedJob& job, Timestamp now) {
  return job.lacks_dispatcher() && job.waiting() > 0 && !job.held() && !job.awaits_jobs() &&
         job.job().start <= now;
}

JobReadings jobs_of_interest(const PersistentQueue& jobs, const Attempts& attempts, Timestamp now) {
  const queue::Schedule& schedule = *jobs.timetable().schedule();
  JobReadings readings;
  JobQuota unplaced(readings);
  JobQuota late(readings);
  JobQuota running(readings);
  for (const model::PlannedJob& job : schedule.plan.jobs) {
    if (job.unplaced > 0) unplaced.add(job.id);
    if (!job.deadline) continue;
    if (job.unplaced > 0 || std::max(job.end, job.cautious_end) > job.deadline) late.add(job.id);
    if (attempts.count_of(job.id) > 0 || job.start.value_or(1) <= (now - schedule.plan.origin).count())
      running.add(job.id);
  }
  JobQuota undispatched(readings);
  for (const queue::JobId id : schedule.tentative) {
    const queue::QueuedJob* const job = jobs.queue().find(id);
    if (job != nullptr && waits_for_dispatcher(*job, now)) undispatched.add(id);
  }
  JobQuota stuck(readings);
  for (const auto& [id, attempt] : attempts.all()) {
    if (attempt.is_stuck()) stuck.add(attempt.job);
  }
  return readings;
}

void read_queued(JobReading& reading, const queue::QueuedJob& job, const queue::Schedule& schedule,
                 const Attempts& attempts, Timestamp now) {
  reading.name = job.job().name;
  reading.user = job.job().user;
  reading.deadline = job.job().deadline;
  reading.held = job.held();
  reading.lacks_dispatcher = waits_for_dispatcher(job, now);
  for (const auto& [node, demand] : job.holdings().by_node) reading.nodes.push_back(node);
  const std::vector<const Attempt*> stuck = attempts.of_job_where(job.id(), &Attempt::is_stuck);
  reading.stuck_tasks = stuck.size();
  if (!stuck.empty()) reading.stuck_host = stuck.front()->host;

  const model::PlannedJob* const planned = schedule.planned(job.id());
  reading.planned = planned != nullptr && (planned->end || planned->unplaced > 0);
  if (!reading.planned) return;
  if (planned->end) reading.expected_end = schedule.plan.origin + Seconds{*planned->end};
  if (planned->cautious_end) reading.cautious_end = schedule.plan.origin + Seconds{*planned->cautious_end};
  if (planned->unplaced > 0) reading.misfit = "it has a task that fits on no node";
}

void read_unqueued(JobReading& reading, const std::optional<db::JobRow>& row, bool has_recently_failed) {
  using enum JobReading::State;
  reading.state = elsewhere;
  if (!row) return;
  reading.name = row->name;
  reading.user = row->user;
  reading.deadline = row->deadline;
  if (!row->end) return;
  const db::JobEnd& end = *row->end;
  reading.ended = end.time;
  reading.state = cancelled;
  if (end.outcome == "done") reading.state = done;
  if (end.outcome == "failed") reading.state = failed;
  if (has_recently_failed)
    reading.failure = fmt::format(R"({} of {} failed; see "blomers explain {}")", end.failed,
                                  counted(static_cast<std::size_t>(row->tasks), "task"), row->id);
}

/// Gives each job with an unplaced task the decisive reason of the first that does not merely wait for
/// another.
void explain_misfits(JobReadings& readings, const model::PlanRecord& plan) {
  std::set<queue::JobId> unexplained;
  for (const auto& [id, reading] : readings) {
    if (!reading.misfit.empty()) unexplained.insert(id);
  }
  for (const model::UnplacedTask& task : plan.unplaced) {
    if (unexplained.empty()) return;
    if (task.reasons.empty() || task.reasons.front().kind == model::Reason::Kind::predecessor) continue;
    if (unexplained.erase(task.job_id) > 0)
      readings.at(task.job_id).misfit =
          fmt::format("task {}: {}", in_quotes(task.task), model::describe(task.reasons.front()));
  }
}

}  // namespace

alerts::NodeReading node_reading(const nodes::LiveNode& node, const nodes::NodeRegistry& registry) {
  alerts::NodeReading reading{.id = node.id,
                              .name = node.name,
                              .site = node.site,
                              .drained = node.admin_state == db::AdminState::drained || node.in_drain,
                              .runs_our_tasks = node.own_use != nodes::OwnUse{},
                              .has_gpus = !node.gpu_offer.gpus().empty(),
                              .work_disk = node.measurements.storage.name};
  for (const reports::Resource resource : reports::all_resources) {
    reading.unserved[resource] = !node.is_served(resource);
    if (node.links[resource] == nodes::Link::up) reading.reports[resource] = node.reports[resource].get();
  }
  for (const reports::Resource resource : {reports::Resource::cpu, reports::Resource::memory}) {
    if (node.links[resource] == nodes::Link::down)
      reading.lost_agent = node.endpoints.at(std::string(name_of(resource)));
  }
  if (!node.is_heard && !node.endpoints.empty()) reading.lost_agent = node.endpoints.rbegin()->second;
  // As the registry decides it, whose own verdict is hidden while the node is drained.
  reading.down = !node.is_heard || !reading.lost_agent.empty();
  for (const reports::Resource resource : {reports::Resource::cpu, reports::Resource::memory}) {
    const reports::FlatReport* const report = reading.reports[resource];
    reading.refused |= report != nullptr && report->status == reports::Status::failed;
    reading.down |= reading.refused || (report != nullptr && report->status == reports::Status::stale);
  }
  if (reading.down) reading.error = nodes::down_cause(node, registry);
  return reading;
}

std::set<std::string> busy_nodes(const queue::Queue& queue) {
  std::set<std::string> names;
  for (const queue::QueuedJob* job : queue.running_jobs()) {
    for (const auto& [node, demand] : job->holdings().by_node) names.insert(node);
  }
  return names;
}

std::vector<JobReading> job_readings(const PersistentQueue& jobs, const Attempts& attempts, Timestamp now,
                                     std::span<const queue::JobId> failed,
                                     std::span<const queue::JobId> watched) {
  const queue::Schedule& schedule = *jobs.timetable().schedule();
  JobReadings readings = jobs_of_interest(jobs, attempts, now);
  for (const queue::JobId id : failed) readings[id].id = id;
  for (const queue::JobId id : watched) readings[id].id = id;
  model::JobLabels labels;
  for (auto& [id, reading] : readings) {
    if (const queue::QueuedJob* const job = jobs.queue().find(id)) {
      read_queued(reading, *job, schedule, attempts, now);
    } else {
      read_unqueued(reading, jobs.journal().find(id), std::ranges::count(failed, id) > 0);
    }
    labels.add({id, reading.name});
  }
  explain_misfits(readings, schedule.plan);
  std::vector<JobReading> all;
  all.reserve(readings.size());
  for (auto& [id, reading] : readings) {
    reading.label = labels.of({id, reading.name});
    all.push_back(std::move(reading));
  }
  return all;
}

}  // namespace blomers::service
