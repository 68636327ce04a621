// What a batch job takes from whoever submits it, and from the pool.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/clock.hpp"
#include "core/error.hpp"
#include "planner/model/execution.hpp"

namespace blomers::slurm {

struct NodeSize {
  std::string name;
  std::string location;
  int cores = 0;
  int offered_cores = 0;  ///< now
  Bytes memory;
};

struct Submitter {
  Timestamp now;
  std::string user;
  std::string host;
  std::string directory;
  int uid = 0;
  int gid = 0;
  int umask = 022;
  std::vector<model::Variable> variables;
  std::string commands_folder;  ///< where our srun and its kin are; may be empty
  /// The nodes that can take work, now or later. Called only if the options depend on them. It may be empty,
  /// or give none, if the pool is not known.
  std::function<std::vector<NodeSize>()> nodes;
};

/// The options are well formed, but no such job can be queued. Slurm's controller would be the one to say so.
class Rejection : public InputError {
 public:
  explicit Rejection(const std::string& why) : InputError("Batch job submission failed: " + why) {}
};

}  // namespace blomers::slurm
