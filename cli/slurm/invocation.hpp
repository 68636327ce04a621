// One run of a Slurm command: its words, its messages, and its connection to the scheduler.
#pragma once

#include <optional>
#include <string>

#include "cli/client/batch/batch_queue.hpp"
#include "planner/slurm/options.hpp"

namespace blomers::slurm {

class Invocation {
 public:
  Invocation(std::string name, Words arguments);

  const Words& words() const { return words_; }
  cli::Session& session() { return session_; }
  /// Connects when it is first asked for.
  cli::BatchQueue& queue();

  /// Answers --help, --usage and --version. True if one of them was given.
  bool explain(const Options& options, std::string_view usage) const;
  void report_error(std::string_view message) const;
  /// To standard error. Call it before printing a result: some tools read both streams, and take the last
  /// word.
  void warn(const Words& warnings) const;

 private:
  std::string name_;
  Words words_;
  CommandLine line_;
  cli::Session session_;
  std::optional<cli::BatchQueue> queue_;
};

/// Empty if it is not set.
std::string variable(const char* name);

// Each gives its exit status, or throws an Error.
int sacct(Invocation& call);
int sacctmgr(Invocation& call);
int sbatch(Invocation& call);
int scancel(Invocation& call);
int scontrol(Invocation& call);
int sinfo(Invocation& call);
int squeue(Invocation& call);
int srun(Invocation& call);

}  // namespace blomers::slurm
