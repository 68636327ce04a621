// The history's SQLite file: blocks, the names of their series, and events.
#pragma once

#include <filesystem>
#include <functional>
#include <map>

#include "db/history/recorder.hpp"
#include "db/sqlite/database.hpp"

namespace blomers::history {

struct Retention {
  Seconds keep = std::chrono::days{366};
  Bytes size{50'000'000};
};

/// Reads `Retention::size` from a setting. Throws an InputError.
Bytes read_size_cap(const std::string& text);

enum class StoreKind {
  own,  ///< an agent's
  copy  ///< the scheduler's, which has some more tables, and is filled in any order
};

struct StoredSeries {
  std::int64_t id = 0;
  reports::Series series;
};

/// Valid during the call that it is handed to.
struct StoredBlock {
  std::int64_t id;
  std::span<const std::int64_t> series;
  std::string_view bytes;
};

/// Every member may throw a db::StoreError.
class Store {
 public:
  /// Checks the whole file, so that damage is found now and not in the middle of a query.
  explicit Store(const std::filesystem::path& file, StoreKind kind = StoreKind::own);

  /// All or nothing, and safe from a power cut when it returns.
  void save(const Batch& batch);
  /// All or nothing, and safe from a power cut after the next `checkpoint`.
  void transaction(const std::function<void()>& work);
  /// Replaces the block of that ID. One with the ID 0 is given a new one.
  void put(const Block& block);
  void put(const NodeEvent& entry);
  void checkpoint();
  db::Database& database() { return database_; }

  /// Drops what was too old at `now`, then the oldest part of the largest tier until the file fits.
  void trim(Timestamp now, const Retention& retention);
  Bytes size();
  /// Whether it is time to trim for the sake of size.
  bool is_near_cap(Bytes cap);

  /// The `now` of the latest trim, if there was one.
  std::optional<Timestamp> trimmed_at();
  /// The time of the latest sample that `tier` no longer has.
  Timestamp dropped_until(std::size_t tier);
  void note_dropped(std::size_t tier, Timestamp until);

  std::vector<StoredSeries> series(const std::string& node);
  void read_blocks(const std::string& node, reports::Resource resource, std::size_t tier, Timestamp from,
                   Timestamp to, const std::function<void(const StoredBlock&)>& take);
  /// The latest block of the node, resource and tier of `like` that ends by `time`, if it has those columns.
  std::optional<Block> block_before(const Block& like, Timestamp time);
  /// The latest `limit`, newest first, without the node's name.
  std::vector<reports::Event> events(const std::string& node, Timestamp from, Timestamp to, std::size_t limit,
                                     reports::EventChoice choice = reports::EventChoice::ordinary);

 private:
  struct KnownColumns {
    reports::Columns columns;
    Timestamp noted;
    std::string packed_ids;
  };

  const std::string& series_ids(const Block& block);
  /// False if there was nothing to drop.
  bool drop(std::size_t tier, Timestamp until);
  void trim_events(Timestamp now, const Retention& retention);
  bool drop_some_of_largest_tier();
  std::optional<Timestamp> mark(int tier);

  StoreKind kind_;
  db::Database database_;
  std::map<std::pair<std::string, reports::Resource>, KnownColumns> known_;
};

}  // namespace blomers::history
