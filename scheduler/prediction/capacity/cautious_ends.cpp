#include "scheduler/prediction/capacity/cautious_ends.hpp"

#include <algorithm>
#include <unordered_map>

#include "planner/model/job.hpp"

namespace blomers::prediction {
namespace {

/// The tasks that have started on one node.
class Lane {
 public:
  void add(double planned_end, double cautious_end) { ends_.emplace(planned_end, cautious_end); }

  /// When those that were to end by `planned_start` have. Ask in order of time.
  double clear_at(double planned_start) {
    constexpr double rounding = 1e-6;
    for (; !ends_.empty() && ends_.begin()->first <= planned_start + rounding; ends_.erase(ends_.begin()))
      clear_ = std::max(clear_, ends_.begin()->second);
    return clear_;
  }

 private:
  std::multimap<double, double> ends_;
  double clear_ = 0;
};

struct JobReplay {
  const Stretches::mapped_type* stretches = nullptr;
  std::unordered_map<std::string_view, const model::Precedence*> waits;
  std::unordered_map<std::string_view, double> task_ends;
  double end = 0;

  double ready_at(std::string_view task) {
    double ready = 0;
    if (const auto found = waits.find(task); found != waits.end()) {
      for (const std::string& before : found->second->after) ready = std::max(ready, task_ends[before]);
    }
    return ready;
  }

  double stretch_of(std::string_view task) const {
    if (stretches == nullptr) return 1;
    const auto found = stretches->find(task);
    return found == stretches->end() ? 1 : found->second;
  }
};

}  // namespace

void add_cautious_ends(model::PlanRecord& plan, const Stretches& stretches) {
  std::unordered_map<model::JobId, JobReplay> jobs;
  for (const model::PlannedJob& job : plan.jobs) {
    JobReplay& replay = jobs[job.id];
    if (const auto found = stretches.find(job.id); found != stretches.end())
      replay.stretches = &found->second;
    for (const model::Precedence& wait : job.precedence) replay.waits[wait.task] = &wait;
  }
  std::vector<const model::PlacedTask*> order;
  order.reserve(plan.placements.size());
  for (const model::PlacedTask& placed : plan.placements) order.push_back(&placed);
  std::ranges::stable_sort(order, {}, [](const model::PlacedTask* placed) {
    return std::pair{placed->start, placed->end};
  });

  std::unordered_map<std::string_view, Lane> lanes;
  for (const model::PlacedTask* const placed : order) {
    JobReplay& job = jobs[placed->job_id];
    const std::string_view task = model::base_name(placed->task);
    std::vector<Lane*> held{&lanes[placed->node]};
    for (const std::string& node : placed->other_nodes) held.push_back(&lanes[node]);
    double start = placed->start;
    if (!placed->running) {
      start = std::max(start, job.ready_at(task));
      for (Lane* const lane : held) start = std::max(start, lane->clear_at(placed->start));
    }
    const double end = start + (placed->end - placed->start) * job.stretch_of(task);
    for (Lane* const lane : held) lane->add(placed->end, end);
    job.task_ends[task] = std::max(job.task_ends[task], end);
    job.end = std::max(job.end, end);
  }
  for (model::PlannedJob& job : plan.jobs) {
    if (job.end) job.cautious_end = std::max(*job.end, jobs[job.id].end);
  }
}

}  // namespace blomers::prediction
