// Writes the scheduler's copy of the nodes' histories.
//
// An agent's Recorder keeps an open block of every tier in memory, which for thousands of nodes would take
// hundreds of megabytes. Here the open blocks stay on disk, and each batch of samples is merged into them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "db/history/store.hpp"

namespace blomers::history {

/// A time of which a node's agent may know more than the copy. Both ends are outside it.
struct Hole {
  /// The store keeps these numbers.
  enum class Kind : std::uint8_t { samples, events, top_events };

  std::int64_t id = 0;
  std::string node;  ///< its ID
  Kind kind = Kind::samples;
  reports::Resource resource = reports::Resource::cpu;  ///< for events, any that their agent serves
  Timestamp from;
  Timestamp to;

  bool is_empty() const { return to <= from; }
};

struct LastReport {
  std::string node;  ///< its ID
  reports::Resource resource = reports::Resource::cpu;
  Timestamp time;
  std::string json;
};

/// Every member may throw a db::StoreError.
class CopyStore {
 public:
  /// `store` must be of the kind `copy`.
  explicit CopyStore(Store& store) : store_(store), database_(store.database()) {}

  /// Merges the periods of `samples`, a block of any tier, into each tier that keeps them at `now`.
  /// Batches may come in any order, but must not overlap.
  void add_samples(const Block& samples, Timestamp now);
  /// Nothing happens if it is there already.
  void add_event(const NodeEvent& entry);

  /// The time of the latest sample that is no later than `until`.
  std::optional<Timestamp> last_sample(const std::string& node, reports::Resource resource, Timestamp until);

  /// Gives its ID.
  std::int64_t add_hole(const Hole& hole);
  /// Removes it if it is empty.
  void update_hole(const Hole& hole);
  /// Oldest first.
  std::vector<Hole> holes();

  void save_report(const LastReport& report);
  std::vector<LastReport> last_reports(const std::string& node);

  /// Forgets the holes and the last reports that are older.
  void prune(Timestamp before);

 private:
  void merge(const Block& samples, std::size_t tier, std::span<const Period> periods);

  Store& store_;
  db::Database& database_;
};

}  // namespace blomers::history
