// A user's folder, and a pool of two nodes with a real engine behind them.
#pragma once

#include <list>

#include "tests/support/services/services.hpp"

namespace blomers::test {

/// Runs blomers in a scratch folder, as one who has set nothing up.
class UserFolder {
 public:
  const ScratchFolder& folder() const { return folder_; }
  Words command_line(const Words& words) const;
  Outcome blomers(const Words& words) const { return run(command_line(words)); }
  /// Writes a file of one job, named "job", and gives its name.
  std::string write_job(const std::string& tasks, const std::string& fields = R"(name="job")") const;

  /// Its lines; none if it is missing.
  Words lines(const std::string& file) const;
  [[nodiscard]] bool appears(const std::string& file) const;
  /// Whether some process has a lock on the file: a sign of life that crosses namespaces.
  bool is_locked(const std::string& file) const;

 protected:
  Words prefix_;
  Words options_;

 private:
  ScratchFolder folder_;
};

/// The nodes n1 and n2, of two cores each.
class TestPool : public UserFolder {
 public:
  /// With "ssh_shell" or "slurm_shell", the nodes have no blomers.
  explicit TestPool(const std::string& engine, const Words& scheduler_flags = {});

  /// For a command that dispatches: with the engine's options.
  Words dispatching(Words words) const;
  Outcome run_job(const std::string& tasks) const { return run(dispatching({"run", write_job(tasks)})); }
  /// Where n1's supervisor keeps its records.
  std::filesystem::path node_spool() const;
  /// The result of jobs.get.
  Json job(const std::string& name = "job") const;
  /// The outcome of each attempt so far.
  Words outcomes(const std::string& name = "job") const;

  RunningScheduler& scheduler() { return scheduler_; }
  RunningAgent& first_agent() { return first_; }
  const ScratchFolder& engine_folder() const { return engine_folder_; }
  /// The sshd of n1, or Slurm.
  Process& first_daemon() { return daemons_.front(); }

 private:
  std::string engine_;
  ScratchFolder engine_folder_;
  RunningAgent first_{"n1", 2};
  RunningAgent second_{"n2", 2};
  RunningScheduler scheduler_;
  std::list<Process> daemons_;
};

/// Each way to run a task, for a suite that all must pass.
inline const Words all_engines{"local", "ssh", "ssh_shell", "slurm", "slurm_shell", "drmaa"};

/// Shell text that waits until the file "go" is there, or the test is over.
constexpr const char* await_go = "while test -e job.xml -a ! -e go; do sleep 0.1; done";

}  // namespace blomers::test
