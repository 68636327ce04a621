// The part of the history that is in memory: it takes samples from any thread, and never touches a disk.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>

#include "db/history/block.hpp"
#include "reports/event.hpp"

namespace blomers::history {

struct NodeEvent {
  std::string node;  ///< its ID
  reports::Event event;
};

/// A block that is still growing is in each batch again, under the same ID.
struct Batch {
  std::vector<Block> blocks;
  std::vector<NodeEvent> events;
};

/// Every sample goes into all tiers at once, so nothing is ever read back to be downsampled.
class Recorder {
 public:
  /// Blocks are numbered from `first_id`. Past `limit` of finished blocks that could not be saved, the
  /// oldest of the finest tier are dropped.
  explicit Recorder(std::int64_t first_id, Bytes limit = mebibytes(4)) : next_id_(first_id), limit_(limit) {}

  void record(const std::string& node, reports::Resource resource, const reports::Row& row);
  void record(const std::string& node, const reports::Event& event);

  /// Calls `save`, with no lock held, and forgets the batch unless it throws. One thread at a time.
  void drain(const std::function<void(const Batch&)>& save);

  /// One node's data that is not on disk yet.
  Batch unsaved(const std::string& node) const;
  /// The time of the latest sample that `tier` has had to drop.
  Timestamp lost_until(std::size_t tier) const;

 private:
  struct Level {
    std::optional<BlockWriter> writer;
    Period period;
  };

  struct Stream {
    reports::Columns columns;
    Timestamp latest;
    bool unsaved = false;
    std::array<Level, tiers.size()> levels;
  };

  static void add_open_blocks(const Stream& stream, Batch& batch);
  void close_period(Level& level, bool close_block);
  void drop_excess();

  mutable std::mutex mutex_;
  std::int64_t next_id_;
  Bytes limit_;
  std::map<std::string, std::map<reports::Resource, Stream>, std::less<>> streams_;
  std::array<std::deque<Block>, tiers.size()> finished_;
  Bytes held_;
  std::array<Timestamp, tiers.size()> lost_until_{};
  std::deque<NodeEvent> events_;
};

}  // namespace blomers::history
