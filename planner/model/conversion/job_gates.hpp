// The gates by which the tasks of a problem wait for those of earlier jobs.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "planner/model/job.hpp"
#include "planner/model/problem.hpp"
#include "planner/model/reason.hpp"

namespace blomers::model {

/// The copies of `other` that a dependency waits for, on behalf of a copy with this index. Nothing stands for
/// the whole job, as also when it goes copy by copy and `other` has no copy with that index.
std::optional<std::vector<std::string>> awaited_copies(const Job& other, const JobDependency& dependency,
                                                       std::optional<int> index);

/// A job that is not among those given is taken to have ended. A wait for a job's start is planned as one for
/// the end of its first task, which is late but possible.
class JobGates {
 public:
  struct Wait {
    std::vector<Index> gates;
    std::vector<Reason> blocked;  ///< by tasks that are unplaced
  };

  /// Both must outlive it.
  JobGates(std::span<const Job> jobs, Problem& problem);

  /// Call it for each copy that has not ended, in order of jobs. `task` is `none` if the copy fits nowhere.
  void note(const Job& job, const std::string& copy, Index task);
  /// What a copy of one of the job's first tasks waits for.
  Wait wait_of(const Job& job, const Task& task, int copy);

 private:
  struct AwaitedJob {
    const Job* job = nullptr;
    std::vector<Index> tasks;
    std::unordered_map<std::string, Index> by_name;
    std::map<std::pair<std::string, bool>, Wait> shared;  ///< by the task named, and whether for its start
  };

  Wait make_wait(const AwaitedJob& other, const std::optional<std::vector<std::string>>& copies,
                 bool first_only);

  Problem& problem_;
  std::unordered_map<JobId, AwaitedJob> by_id_;
  std::map<std::pair<std::string, std::string>, AwaitedJob> by_name_;  ///< by user and name
};

}  // namespace blomers::model
