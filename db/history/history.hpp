// An agent's history, or the scheduler's copy of many. It survives full disks, damaged files and wrong
// clocks.
#pragma once

#include <filesystem>
#include <optional>

#include "db/history/query.hpp"
#include "db/history/store.hpp"

namespace blomers::history {

struct StoreHealth {
  std::string error;  ///< why samples cannot be written; empty while they can
  Bytes size;
  std::string loss;  ///< why the store was begun anew since the start, if it was
};

/// `recorder` and `health` serve any thread. The other members block on the disk, and are for one thread.
class History {
 public:
  static constexpr std::size_t most_events = 1000;

  /// Touches no file yet.
  History(std::filesystem::path file, const Clock& clock, StoreKind kind = StoreKind::own);

  Recorder& recorder() { return recorder_; }
  StoreHealth health() const;

  /// Writes what is new and drops what is old. What cannot be written stays in memory, and `health` says why.
  void save(const Retention& retention);
  /// The same for a writer that does without the recorder.
  void update(const Retention& retention, const std::function<void(Store&)>& write);
  /// False if the store failed. After damage, `work` is tried once more on a new one.
  bool use_store(const std::function<void(Store&)>& work);

  QueryResult query(const Query& query);
  /// In order of name.
  std::vector<reports::Series> series(const std::string& node);
  /// The latest of the range, oldest first.
  std::vector<reports::Event> events(const std::string& node, Timestamp from, Timestamp to,
                                     reports::EventChoice choice = reports::EventChoice::ordinary);

 private:
  void set_aside(const std::string& cause);
  void set_error(std::string error);
  void trim(Store& store, const Retention& retention);
  Curve curve(const Query& query, const std::string& name, TierChoice choice, const Batch& unsaved,
              const std::vector<StoredSeries>& stored);

  std::filesystem::path file_;
  const Clock& clock_;
  StoreKind kind_;
  Recorder recorder_;
  std::optional<Store> store_;
  Instant trimmed_;
  Instant clock_agreed_;

  mutable std::mutex health_mutex_;
  StoreHealth health_;
};

}  // namespace blomers::history
