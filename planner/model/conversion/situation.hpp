// What a plan starts from besides jobs and nodes: the time, the policy and what has happened so far.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/clock.hpp"
#include "planner/model/job_key.hpp"
#include "planner/model/problem.hpp"

namespace blomers::model {

struct TaskProgress {
  enum class State {
    promised,  ///< an earlier plan had it here: the new one starts from that, and may move it
    running,   ///< it stays where it is until `end`
    done,      ///< it is left out; its output lies on its first node since `end`
  };

  State state = State::promised;
  std::vector<std::string> nodes;
  int cores = 1;  ///< on each node
  Timestamp start;
  Timestamp end;
  std::vector<std::vector<std::string>> gpus;  ///< empty, or the IDs of those that it was given on each node
};

/// By the task's name in a plan, such as "render[3]".
using JobProgress = std::unordered_map<std::string, TaskProgress>;

struct UserAccount {
  double share = 1;
  Seconds used{0};  ///< recent core time
};

struct Situation {
  Timestamp origin;  ///< time 0 of the plan
  Policy policy = Policy::earliest_end;
  std::map<std::string, UserAccount, std::less<>> users;
  std::unordered_map<JobId, JobProgress> jobs;
  std::unordered_map<JobId, Timestamp> submitted;  ///< at the origin, for a job that is not listed
};

}  // namespace blomers::model
