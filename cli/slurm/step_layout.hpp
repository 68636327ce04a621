// Which of a job's nodes, cores and GPUs a step of srun gets.
#pragma once

#include <string>
#include <vector>

#include "core/file.hpp"
#include "planner/slurm/options.hpp"

namespace blomers::slurm {

struct StepNode {
  std::string name;
  int tasks = 1;
  Words gpus;  ///< as in CUDA_VISIBLE_DEVICES; empty if the step sees all of the job's
};

/// Steps that run at once share a job's cores and GPUs by locking a byte for each in one file, so a step
/// that is killed gives its share back. The file's length counts the steps.
class StepLayout {
 public:
  /// For the job that this process is in. Waits until other steps leave room. Throws an Error if the job is
  /// too small.
  explicit StepLayout(Options& options);

  int id() const { return id_; }
  int tasks() const { return tasks_; }
  const std::vector<StepNode>& nodes() const { return nodes_; }

 private:
  void choose_size(Options& options);
  bool try_to_place();
  std::vector<int> take(int first_byte, int count, int wanted) const;
  bool lock(short type, off_t start, off_t length, bool wait = false) const;

  Words job_nodes_;
  Words allowed_nodes_;
  Words job_gpus_;
  int job_cores_ = 1;  ///< on each node
  int tasks_ = 1;
  int node_count_ = 1;
  int cores_per_task_ = 1;
  int gpus_ = 0;  ///< on each node
  bool overlaps_ = false;
  int id_ = 0;
  FileDescriptor file_;
  std::vector<StepNode> nodes_;
};

}  // namespace blomers::slurm
