// The thread that writes and queries the history and the report files, so that a slow disk delays neither a
// subagent nor the socket.
#pragma once

#include <atomic>
#include <optional>

#include "core/worker.hpp"
#include "db/history/history.hpp"
#include "subagents/service/report_files.hpp"
#include "subagents/service/settings/settings.hpp"

namespace blomers::agent {

class HistoryWorker {
 public:
  explicit HistoryWorker(const std::filesystem::path& state_folder);
  /// Saves what is left.
  ~HistoryWorker();

  // From the owner's thread.
  void configure(const Settings& settings);
  /// Starts a save, unless one is still waiting.
  void save();

  // From any thread.
  history::Recorder& recorder() { return history_.recorder(); }
  history::StoreHealth health() const { return history_.health(); }
  void write_report(reports::NodeIdentity node, std::shared_ptr<const reports::StatisticalReport> report);
  /// Runs `query` on the worker's thread. False if too many are waiting.
  [[nodiscard]] bool submit_query(std::function<void(history::History&)> query);

 private:
  history::History history_;
  ReportFiles files_;
  history::Retention retention_;
  std::atomic<std::size_t> reports_kept_ = 0;
  std::atomic<bool> save_waits_ = false;
  std::atomic<std::size_t> queries_ = 0;
  std::optional<Worker> worker_;
};

}  // namespace blomers::agent
