// Waits for jobs to end, and shows how they are coming on.
#pragma once

#include <csignal>
#include <vector>

#include "cli/client/background_dispatcher.hpp"
#include "cli/client/scheduler_connection.hpp"
#include "core/clock.hpp"

namespace blomers::cli {

/// Holds back SIGINT and SIGTERM, so that they can be asked for. Make it before any thread.
class BlockedSignals {
 public:
  BlockedSignals();
  /// Whether one has come since it was last asked.
  bool take() const;

 private:
  sigset_t signals_{};
};

class JobWatch {
 public:
  /// With an `attendance` the jobs are ours to run: an interrupt cancels them, and so does finding that
  /// they can never start. Without, an interrupt only ends the waiting.
  JobWatch(Session& session, SchedulerConnection& venue, const BlockedSignals& signals,
           BackgroundDispatcher* attendance)
      : session_(session), venue_(venue), signals_(signals), attendance_(attendance) {}

  /// Prints the result, and gives the command's exit status.
  ExitStatus follow(const std::vector<std::int64_t>& ids, std::optional<Seconds> limit = std::nullopt);

 private:
  Json poll(const std::vector<std::int64_t>& ids, Seconds timeout);
  void show_progress(const Json& jobs);
  void give_up_on_stuck(const Json& jobs);
  void cancel(const Json& job);
  ExitStatus conclude(const Json& jobs);

  Session& session_;
  SchedulerConnection& venue_;
  const BlockedSignals& signals_;
  BackgroundDispatcher* attendance_;
  Instant begun_ = system_clock().monotonic();
  Instant next_line_;
  std::string last_counts_;
  std::string last_explanation_;
  std::optional<double> first_expected_end_;
  bool unreachable_ = false;
  bool cancelled_ = false;
  bool stuck_ = false;
};

}  // namespace blomers::cli
