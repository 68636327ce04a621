// The thread that writes and reads the scheduler's copy of the history.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "core/worker.hpp"
#include "db/history/copy/copy_store.hpp"
#include "db/history/history.hpp"
#include "reports/flat/flat_report.hpp"

namespace blomers::service {

/// What is written in one transaction, in this order.
struct CopyBatch {
  std::vector<history::Hole> new_holes;  ///< one with no `from` starts at the last sample that is stored
  std::vector<history::Block> samples;
  std::vector<history::NodeEvent> events;
  std::vector<std::pair<std::string, std::shared_ptr<const reports::FlatReport>>>
      last_reports;  ///< by node ID
  std::vector<history::Hole> narrowed_holes;

  bool empty() const;
};

class CopyWorker {
 public:
  /// Is called on the worker's thread with holes that are on disk, oldest first: at first with those of
  /// earlier runs, then with the new ones.
  using OnHoles = std::function<void(std::vector<history::Hole>)>;

  /// Touches no file yet.
  CopyWorker(const std::filesystem::path& file, const Clock& clock, OnHoles on_holes);
  /// Writes what is left.
  ~CopyWorker();

  void configure(const history::Retention& retention);
  /// What cannot be written is tried again with the next batch. Past a limit, the oldest is dropped.
  void write(CopyBatch batch);
  /// Runs `query` after all that was handed to `write`. False if too many are waiting.
  [[nodiscard]] bool submit_query(std::function<void(history::History&)> query);
  history::StoreHealth health() const { return history_.health(); }

 private:
  void write_waiting();
  Bytes size_cap(Bytes wanted);
  void write_batch(history::Store& store, const CopyBatch& batch, Timestamp oldest);

  std::filesystem::path file_;
  const Clock& clock_;
  OnHoles on_holes_;
  history::History history_;
  bool has_read_holes_ = false;
  Instant checkpointed_;
  std::optional<Bytes> size_at_shortage_;  ///< while the disk is nearly full

  std::mutex mutex_;  ///< guards the next four
  history::Retention retention_;
  std::deque<CopyBatch> waiting_;
  Bytes waiting_size_;
  bool write_is_queued_ = false;

  std::optional<Worker> worker_;
};

}  // namespace blomers::service
