// What squeue and sbatch say about a batch job, and what that means for its attempt.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "dispatch/engines/engine.hpp"

namespace blomers::dispatch {

struct BatchJob {
  std::string id;
  std::string state;
  std::string partition;
  std::string time_limit;
  std::string reason;

  bool is_pending() const;
  bool has_ended() const;
  /// Whether waiting would be in vain, or Slurm has refused it, since it asks for what it may not have.
  bool can_never_start() const;
  /// Whether Slurm also gives that reason when a node or the partition is down, or until it has looked
  /// closer.
  bool has_vague_reason() const { return reason == "PartitionConfig" || reason == "PartitionNodeLimit"; }
  /// If Slurm, and not the job itself, ended it: the outcome and the cause.
  std::optional<Status> verdict() const;
};

/// A command whose output `parse_batch_jobs` reads.
std::vector<std::string> list_jobs_command();
/// By name. Of two with one name, that which has not ended, or else the first.
std::map<std::string, BatchJob> parse_batch_jobs(std::string_view text);

enum class SlurmFailure {
  refused,
  try_later,  ///< nothing was done: the controller is away, or the user has too many jobs
  in_doubt,   ///< no answer came, so the controller may have acted
};

/// For one of Slurm's commands that has failed.
SlurmFailure classify_failure(int exit_status, std::string_view errors);

}  // namespace blomers::dispatch
