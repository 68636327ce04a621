// Describes the copies of a job's task in the learner's terms.
#pragma once

#include "planner/model/job.hpp"
#include "scheduler/prediction/run_times/work.hpp"

namespace blomers::prediction {

/// The job must be as its user gave it, and must outlive this.
class TaskWork {
 public:
  TaskWork(const model::Job& job, const model::Task& task);

  std::string family() const;
  /// Of the copy at this position, as `within_family` gives it.
  run_times::Work of_copy(int copy) const;
  /// The run to learn from when that copy succeeds in `took` on `cores` cores. The node is left empty.
  /// Nothing for a chunk that is too short to tell of the whole.
  std::optional<run_times::Run> run_of(int copy, int cores, Seconds took) const;
  const std::string& command() const { return command_; }

 private:
  const model::Job& job_;
  const model::Task& task_;
  std::string command_;
  run_times::Work common_;
};

/// The name of the task of which this item is a copy, without the numbers in it.
std::string stage_of(std::string_view item);

/// How outside load bears on a task that has run for `real` and has had `cpu` on each of its cores.
struct Undisturbed {
  Seconds time{0};                  ///< that the same progress takes on an idle node
  std::optional<double> cpu_share;  ///< of `time`
};
Undisturbed undisturbed(Seconds real, std::optional<Seconds> cpu, double load_factor);

/// The time that it takes under that load, over the time on an idle node.
constexpr double slowdown_of(double cpu_share, double load_factor) {
  return 1 - cpu_share + cpu_share / load_factor;
}

}  // namespace blomers::prediction
