// Asks agents for what the copy of their history lacks, slowly enough that the scheduler's work goes on.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <unordered_map>

#include "scheduler/history/hole_filling.hpp"
#include "scheduler/nodes/live_pool.hpp"

namespace blomers::service {

/// New holes come first, and long ones take turns.
class Backfill {
 public:
  /// Gives the main series of a node's resource; null until a report has named them.
  using ColumnsOf = std::function<reports::Columns(const std::string& node, reports::Resource)>;

  /// What is fetched is added to `batch`.
  Backfill(wire::EventLoop& loop, const Clock& clock, nodes::LivePool& pool, ColumnsOf columns_of,
           CopyBatch& batch);

  /// Oldest first.
  void add(std::vector<history::Hole> holes);
  /// Goes on with the holes of a node whose agent could not be asked.
  void resume(const std::string& node);
  /// Those that are being filled, or wait for their turn.
  std::size_t active_holes() const { return queue_.size() + calls_in_progress_; }

 private:
  void ask_next();
  bool ask(const std::shared_ptr<HoleFilling>& filling);
  void take_answer(const std::shared_ptr<HoleFilling>& filling, const Json& answer,
                   const std::optional<wire::RpcError>& error);
  void wake();

  const Clock& clock_;
  nodes::LivePool& pool_;
  ColumnsOf columns_of_;
  CopyBatch& batch_;
  std::deque<std::shared_ptr<HoleFilling>> queue_;
  std::unordered_map<std::string, std::vector<std::shared_ptr<HoleFilling>>> suspended_;  ///< by node ID
  std::size_t calls_in_progress_ = 0;
  Instant next_call_;
  wire::Timer timer_;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

}  // namespace blomers::service
