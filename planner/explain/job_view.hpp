// One job in a plan, with its placements joined again to the tasks and nodes that they name.
#pragma once

#include <map>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "planner/model/conversion/plan_record.hpp"
#include "planner/model/job.hpp"
#include "planner/model/pool.hpp"

namespace blomers::explain {

/// Times closer than this are the same moment.
constexpr double same_moment = 0.001;

/// A placed copy of a task.
struct Copy {
  const model::PlacedTask* place = nullptr;
  const model::Task* task = nullptr;
  double part = 1;  ///< of the task's estimate and output
};

/// What a copy waits for before it could start on its node.
struct Readiness {
  double time = 0;
  const Copy* predecessor = nullptr;  ///< whose end or data comes last, if that is after the job's start
  Bytes data;                         ///< from that predecessor
  double transfer = 0;                ///< the time that it takes
};

class JobView {
 public:
  /// The arguments must outlive the view, and `job` is one of `jobs`.
  JobView(std::span<const model::Job> jobs, const model::Pool& pool, const model::PlanRecord& plan,
          const model::Job& job);

  const model::Job& job() const { return job_; }
  const model::Pool& pool() const { return pool_; }
  const model::PlanRecord& plan() const { return plan_; }

  /// Seconds from the origin to the job's start, or 0.
  double release() const;
  const std::vector<Copy>& copies() const { return copies_; }
  Readiness readiness(const Copy& copy) const;
  /// When the other jobs that it waits for let it start; 0 if there are none.
  double end_of_awaited_jobs(const Copy& copy) const;

  // Each is null if there is none.
  const model::Node* node(std::string_view name) const;
  const model::Job* find_job(const model::JobKey& key) const;
  /// By its own name or that of a copy.
  const model::Task* task_named(const model::JobKey& job, std::string_view task) const;

  std::string label_of(const model::JobKey& job) const { return labels_.of(job); }

 private:
  using TasksByName = std::unordered_map<std::string_view, const model::Task*>;

  double transfer_time(Bytes data, const model::PlacedTask& from, const model::PlacedTask& to) const;

  const model::Pool& pool_;
  const model::PlanRecord& plan_;
  const model::Job& job_;
  std::map<model::JobKey, const model::Job*> jobs_;
  model::JobLabels labels_;
  std::unordered_map<std::string_view, const model::Node*> nodes_;
  mutable std::unordered_map<const model::Job*, TasksByName> tasks_;  ///< filled as asked for
  std::vector<Copy> copies_;
  std::unordered_map<std::string_view, std::vector<const Copy*>> stages_;
};

}  // namespace blomers::explain
