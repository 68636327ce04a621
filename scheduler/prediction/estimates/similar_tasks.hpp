// Sorts the commands of a queue into groups whose run times tell of each other.
#pragma once

#include <map>
#include <span>

#include "scheduler/prediction/estimates/task_work.hpp"
#include "scheduler/queue/state/jobs/queued_job.hpp"

namespace blomers::prediction {

struct SimilarTasks {
  struct Entry {
    const queue::QueuedJob* job = nullptr;
    const model::Task* task = nullptr;
    TaskWork work;
    int family = 0;  ///< its position in `families`
  };

  std::vector<Entry> tasks;  ///< of one user, and on as many cores
  std::vector<std::string> families;
  bool shares_family = false;  ///< a job also uses one of these commands for another stage
};

/// For the jobs of which only some tasks matter: their positions, each after those that it waits for.
using Selection = std::map<queue::JobId, std::vector<int>>;

/// Tasks are alike if they have one command but for its numbers, one name likewise, and one estimate. Of
/// those that this leaves alone, a job's tasks are alike if they call one program at one depth with one
/// estimate. The rest go by their command. A group comes after those that its first task waits for.
std::vector<SimilarTasks> group_similar(std::span<const queue::QueuedJob* const> jobs,
                                        const Selection& selection = {});

}  // namespace blomers::prediction
