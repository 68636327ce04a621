// Waits for jobs to end, and shows their progress.
#pragma once

#include <csignal>
#include <functional>
#include <vector>

#include "cli/client/background_dispatcher.hpp"
#include "cli/client/scheduler_connection.hpp"
#include "core/clock.hpp"

namespace blomers::cli {

/// Blocks SIGINT and SIGTERM, so that they can be polled. Make it before any thread.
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
  /// With a `dispatcher` the jobs are ours to run: an interrupt cancels them, and so does finding that
  /// they can never start. Without, an interrupt only ends the waiting.
  JobWatch(Session& session, SchedulerConnection& connection, const BlockedSignals& signals,
           BackgroundDispatcher* dispatcher)
      : session_(session), connection_(connection), signals_(signals), dispatcher_(dispatcher) {}

  /// Calls back once, when the jobs have first been checked. `stuck` if one can never start, and was
  /// cancelled.
  void on_first_check(std::function<void(const Json& jobs, bool stuck)> callback) {
    on_first_check_ = std::move(callback);
  }

  /// Makes `follow` show no progress, and return as done as soon as `condition` holds.
  void stop_when(std::function<bool()> condition) { stop_when_ = std::move(condition); }

  /// Prints the result, and gives the command's exit status.
  ExitStatus follow(const std::vector<std::int64_t>& ids, std::optional<Seconds> limit = std::nullopt);

 private:
  Json poll(const std::vector<std::int64_t>& ids, Seconds timeout);
  void review_unfinished(const Json& jobs);
  void show_progress(const Json& jobs);
  void give_up_on_stuck(const Json& jobs);
  void cancel(const Json& job);
  ExitStatus conclude(const Json& jobs);
  std::string advice_for(const Json& job);

  Session& session_;
  SchedulerConnection& connection_;
  const BlockedSignals& signals_;
  BackgroundDispatcher* dispatcher_;
  std::function<void(const Json&, bool)> on_first_check_;
  std::function<bool()> stop_when_;
  Instant begun_ = system_clock().monotonic();
  Instant next_line_;
  std::string last_counts_;
  std::string last_explanation_;
  std::optional<double> first_expected_end_;
  bool estimate_shown_ = false;
  bool unreachable_ = false;
  bool cancelled_ = false;
  bool stuck_ = false;
};

}  // namespace blomers::cli
