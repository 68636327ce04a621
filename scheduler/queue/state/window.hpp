// The part of a large queue that a plan places task by task.
#pragma once

#include <map>
#include <vector>

#include "scheduler/queue/state/jobs/queued_job.hpp"

namespace blomers::queue {

/// It has every running task. With a task, it has all that this still waits for.
struct Window {
  struct Part {
    std::size_t task = 0;     ///< its position
    std::vector<int> copies;  ///< ascending, and counted within the task
  };

  struct Entry {
    std::vector<Part> parts;  ///< by position
    bool whole = false;       ///< the job is small, and none of it is left out
    bool yields = false;      ///< it comes after work that is left out, so it gets only the room that is over
  };

  std::map<JobId, Entry> jobs;
};

/// The job with only the tasks of the entry. Each still has all of its copies.
model::Job excerpt_of(const QueuedJob& job, const Window::Entry& entry);

/// Leaves each task of such an excerpt only the entry's copies.
void narrow_copies(const QueuedJob& job, const Window::Entry& entry, model::Job& excerpt);

}  // namespace blomers::queue
