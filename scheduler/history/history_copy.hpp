// Keeps a copy of each node's main series, events and last reports, so that they outlive the node.
#pragma once

#include <deque>
#include <filesystem>
#include <functional>
#include <memory>
#include <unordered_map>

#include "scheduler/history/backfill.hpp"

namespace blomers::service {

/// Samples wait in memory, packed, until it is their node's turn to be written, it goes down, or it is asked
/// about. What a crash loses of them is a hole like any other.
class HistoryCopy {
 public:
  /// Unless it `records`, it only answers from what the file has.
  HistoryCopy(wire::EventLoop& loop, const Clock& clock, nodes::LivePool& pool,
              const std::filesystem::path& file, bool records);
  ~HistoryCopy();

  void configure(const history::Retention& retention) { worker_.configure(retention); }
  history::StoreHealth health() const { return worker_.health(); }
  std::size_t holes_being_filled() const { return backfill_.active_holes(); }

  /// Adds a sample that no agent has. `node` must not be the ID of one.
  void record(const std::string& node, reports::Resource resource, const reports::Row& row);
  /// Runs `answer` on the copy's thread, with all that is known of `node`. What it throws fails the call.
  void query(const wire::Call& call, const std::string& node, std::function<void(history::History&)> answer);

 private:
  /// One resource of one node.
  struct Stream {
    reports::Resource resource = reports::Resource::cpu;
    reports::Row row;    ///< the latest; without columns before the first
    Timestamp recorded;  ///< of the latest row that had columns
    std::optional<history::BlockWriter> unwritten;
    std::uint64_t samples = 0;  ///< the agent's count, in the latest report
    Seconds interval{};         ///< in the latest report
    bool was_measured = false;  ///< in the latest report
    bool reconnected = false;   ///< since the latest report
    bool has_hole = true;       ///< since the latest row
  };

  struct Track {
    std::vector<Stream> streams;
    std::vector<std::shared_ptr<const reports::FlatReport>> unwritten_reports;
    bool is_due = false;
  };

  void take_report(const nodes::LiveNode& node, const reports::FlatReport& report);
  void take_sample(const std::string& node, Stream& stream, const reports::FlatReport& report);
  void take_event(const std::string& address, const Json& params);
  void agent_up(const std::string& address);
  void agent_down(const std::string& address);

  Track& changed_track(const std::string& node);
  static Stream& stream_of(Track& track, reports::Resource resource);
  reports::Columns columns_of(const std::string& node, reports::Resource resource) const;
  void append(const std::string& node, Stream& stream, const reports::Row& row);
  void add_hole(history::Hole hole);
  void add_to_batch(const std::string& node);
  void write_due_nodes();
  void write_soon();
  void write_batch();

  const Clock& clock_;
  nodes::LivePool& pool_;
  std::unordered_map<std::string, Track> tracks_;  ///< by node ID
  std::deque<std::string> due_;                    ///< those with something unwritten, longest waiting first
  CopyBatch batch_;
  Backfill backfill_;
  wire::Timer turn_timer_;
  wire::Timer batch_timer_;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
  CopyWorker worker_;
};

}  // namespace blomers::service
