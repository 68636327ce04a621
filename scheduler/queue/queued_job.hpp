// One accepted job, and how far its tasks have come.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "scheduler/model/job.hpp"
#include "scheduler/model/situation.hpp"

namespace blomers::queue {

using JobId = std::int64_t;
using Run = model::TaskProgress;

/// Copies share the job's definition. Tasks are named as in a plan, such as "render[3]".
class QueuedJob {
 public:
  QueuedJob(JobId id, model::Job job, Timestamp submitted);

  JobId id() const { return id_; }
  const model::Job& job() const { return definition_->job; }
  Timestamp submitted() const { return submitted_; }

  /// Null if the job has no such task.
  const model::Task* task(std::string_view copy) const;
  /// Whether it has not started, and all that it waits for is done.
  bool ready(const std::string& copy) const;
  /// Notes that a task is running or done.
  void record(const std::string& copy, Run run);

  /// The tasks that have started.
  const model::JobProgress& runs() const { return runs_; }
  int task_count() const { return definition_->task_count; }
  int done() const { return done_; }
  int running() const { return static_cast<int>(runs_.size()) - done_; }
  bool finished() const { return done_ == task_count(); }
  /// What its tasks have held up to `now`.
  Seconds core_time(Timestamp now) const;

 private:
  struct Definition {
    model::Job job;
    std::unordered_map<std::string_view, std::size_t> positions;
    int task_count = 0;
  };

  JobId id_;
  std::shared_ptr<const Definition> definition_;
  Timestamp submitted_;
  model::JobProgress runs_;
  std::vector<int> copies_left_;  ///< by task: those not yet done
  int done_ = 0;
};

}  // namespace blomers::queue
