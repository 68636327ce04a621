// A pool of two nodes, shared by three users with real accounts.
#pragma once

#include <list>
#include <optional>

#include "tests/support/services/services.hpp"

namespace blomers::test {

/// Accounts and disks that exist only in this process's own mount namespace, which needs root.
class Accounts {
 public:
  Accounts();
  ~Accounts();

  static bool can_be_made();

  const ScratchFolder& folder() const { return folder_; }

 private:
  void mount(const std::string& source, const std::string& target, const char* type, unsigned long flags,
             const char* options);

  ScratchFolder folder_;
  std::vector<std::string> mounts_;
};

/// The nodes n1 and n2 have two cores each. Ann's tasks run locally, and Bob's and Eve's over SSH.
class Lab {
 public:
  static inline const Words users{"ann", "bob", "eve"};

  explicit Lab(const Words& scheduler_flags = {});

  Words command_line(const std::string& user, const Words& words) const;
  /// For a command that dispatches: with the options of the user's engine.
  Words dispatching(const std::string& user, Words words) const;
  Outcome blomers(const std::string& user, const Words& words) const {
    return run(command_line(user, words));
  }
  /// Writes NAME.xml in the user's home, and gives that file's name.
  std::string write_job(const std::string& user, const std::string& name, const std::string& tasks,
                        int priority = 0) const;
  /// Submits it, and gives its ID. Throws if that fails.
  std::int64_t submit(const std::string& user, const std::string& name, const std::string& tasks,
                      int priority = 0) const;
  /// Runs a task that needs every core of the pool.
  Outcome use_whole_pool(const std::string& user, int priority = 0) const;

  void write(const std::string& user, const std::string& file) const;
  /// Of a file in the user's home; none if it is missing.
  Words lines(const std::string& user, const std::string& file) const;
  /// The small disk that has the user's spools, here and on the nodes.
  void fill_spool(const std::string& user) const;
  void empty_spool(const std::string& user) const;

  /// The result of jobs.get.
  Json job(std::int64_t id) const;
  void back_up();
  /// Kills the scheduler, and puts the backup in place. The caller starts it again.
  void restore();

  RunningScheduler& scheduler() { return scheduler_; }
  RunningAgent& agent(int index) { return index == 0 ? first_ : second_; }

 private:
  std::string path(const std::string& name) const { return accounts_.folder() / name; }

  Accounts accounts_;
  RunningAgent first_{"n1", 2};
  RunningAgent second_{"n2", 2};
  RunningScheduler scheduler_;
  std::list<Process> daemons_;
};

/// Shell text that waits until the file "go" is in the user's home, or the test is over.
constexpr const char* await_go = "while test -e job.xml -a ! -e go; do sleep 0.1; done";

}  // namespace blomers::test
