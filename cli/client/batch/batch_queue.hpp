// The queue as a batch system's clients expect it: a job that is submitted runs, with nothing else to start.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/client/scheduler_connection.hpp"
#include "planner/model/job.hpp"

namespace blomers::cli {

class BatchQueue {
 public:
  /// Connects. `program` is the blomers command, which is started as a dispatcher where one is missing.
  BatchQueue(Session& session, std::filesystem::path program);

  /// Gives the new job's ID. Its name may be that of others. Warnings go to standard error.
  std::int64_t submit(model::Job job);

  /// The result of jobs.status. Starts a dispatcher again if a job that was submitted here has lost its own.
  Json status(const Json& params);

  /// Whether all of the jobs have ended within the time. With no limit, it outlasts the scheduler's outages.
  bool wait(const std::vector<std::int64_t>& ids, std::optional<Seconds> limit = std::nullopt);

  /// The method must be safe to repeat.
  Json call(std::string_view method, const Json& params);
  /// Who the scheduler takes us for; empty if it does not know.
  const std::string& user();
  SchedulerConnection& connection() { return connection_; }

 private:
  Session& session_;
  std::filesystem::path program_;
  SchedulerConnection connection_;
  std::optional<std::string> user_;
};

}  // namespace blomers::cli
