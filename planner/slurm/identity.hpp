// How Slurm's job IDs, and the file names made of them, map onto a job and its copies.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "planner/model/job.hpp"

namespace blomers::slurm {

/// A Slurm job has this one task, whose copies are the elements of an array.
constexpr std::string_view batch_task = "batch";
constexpr std::string_view cluster_name = "blomers";
/// Has every node. Each location is a partition too.
constexpr std::string_view default_partition = "all";
/// In the environment of all of a job's processes. It tells our jobs from a real Slurm's, and from each
/// other.
constexpr const char* allocation_variable = "BLOMERS_ALLOCATION";
/// "SIGNAL@TIME", in Unix seconds: what srun is to send to its tasks.
constexpr const char* step_signal_variable = "BLOMERS_STEP_SIGNAL";

/// What only Slurm has a word for is kept in the job's labels, as "slurm.NAME".
void set_label(model::Job& job, std::string_view name, const std::string& value);
std::string label_of(const model::Job& job, std::string_view name, std::string_view otherwise = "");
bool is_batch_job(const model::Job& job);
bool is_array(const model::Job& job);

/// Each element of an array has a job ID of its own. As in Slurm, the last has the array's, and the others
/// have those that follow it. So this many IDs after the job's are given to no other job.
int extra_ids(const model::Job& job);
model::JobId element_id(model::JobId array, int position, int count);

/// "batch[3]", or "batch" for a job that is no array.
std::string element_task(std::optional<int> index);

/// The value of `allocation_variable`. `folder` is that of the job's orders.
std::string allocation_tag(std::string_view folder, std::optional<int> index);

/// "12", "12_3", "12_[4-9%2]" or "12_*", with an optional ".STEP".
struct JobReference {
  model::JobId id = 0;
  std::vector<int> indices;  ///< ascending; empty for all
  std::string step;
};
/// Those of a list that is separated by commas or spaces. Throws an InputError.
std::vector<JobReference> parse_job_references(std::string_view list);

/// What the letters of a file name pattern stand for.
struct PatternValues {
  model::JobId id = 0;
  model::JobId array_id = 0;  ///< the same as `id` for a job that is no array
  std::optional<int> index;
  std::string name;
  std::string user;
  std::string node;
  int node_number = 0;
  int task = 0;
  std::optional<int> step;  ///< none for the batch script
};
/// Replaces %j, %A, %a, %J, %N, %n, %s, %t, %u, %x and %%. "%4a" pads with zeros.
std::string expand_pattern(std::string_view pattern, const PatternValues& values);

}  // namespace blomers::slurm
