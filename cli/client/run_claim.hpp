// Decides whether "blomers run" makes new jobs, or takes up those of an identical run that was killed.
#pragma once

#include <string>
#include <vector>

#include "cli/client/scheduler_connection.hpp"

namespace blomers::cli {

/// While it lives, an identical run makes jobs of its own.
class RunClaim {
 public:
  /// `params` are those of jobs.submit. Connects to the scheduler, or starts a private one.
  RunClaim(Session& session, const Json& params);

  SchedulerConnection& connection() { return *connection_; }
  /// The key of the submission.
  const std::string& key() const { return key_; }
  bool resumes() const { return resumes_; }

  /// The result of jobs.submit. The jobs may have the names of an identical run's.
  Json submit(Json params);

 private:
  struct EarlierRun {
    std::string key;
    bool has_dispatcher = false;
  };

  void start_private_scheduler(Session& session);
  std::vector<EarlierRun> earlier_runs(SchedulerConnection& connection) const;
  bool take_up_killed_run(SchedulerConnection& connection);

  std::string digest_;
  std::string key_prefix_;  ///< of this submission's runs on this machine
  std::string key_;
  bool resumes_ = false;
  FileDescriptor key_lock_;
  FileDescriptor folder_lock_;
  std::optional<SchedulerConnection> connection_;
};

}  // namespace blomers::cli
