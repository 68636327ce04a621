// Works through an HTCondor submit description: assignments, conditions, includes and queue statements.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "planner/import/htcondor/macros.hpp"
#include "planner/model/job.hpp"

namespace blomers::foreign {

/// A value that a DAG gives to a node's description.
struct Assignment {
  std::string name;
  std::string text;
  Location where;
  bool appended = false;  ///< it overrides the description's own
};

struct Submission {
  std::span<const Line> lines;
  Location where;
  bool is_inline = false;  ///< within a DAG, where it needs no queue statement
  std::filesystem::path folder;
  std::span<const Assignment> assignments;
};

/// The processes that one item of a queue statement makes. The task has no name yet.
struct Batch {
  model::Task task;
  std::optional<Seconds> estimate;
  double priority = 0;
};

/// Throws a MissingInput if there are none.
std::vector<Batch> queue_batches(const Submission& submission, Macros& macros, CondorFiles& files);

/// What the macros now say of a process and how to run it.
Batch describe_batch(Macros& macros, const Location& queued, CondorFiles& files);

}  // namespace blomers::foreign
