// What the scheduler has learned: finished runs, nodes' speeds, and the load that others put on nodes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/clock.hpp"
#include "db/sqlite/database.hpp"

namespace blomers::db {

struct StoredSpeed {
  std::string node;
  double logarithm = 0;
  double evidence = 0;
};

struct StoredLoad {
  Timestamp until;
  Seconds step{0};
  std::vector<float> shares;  ///< oldest first; NaN for a gap
};

class PredictionStore {
 public:
  static constexpr int most_runs = 50'000;

  explicit PredictionStore(Database& database) : database_(database) {}

  /// Keeps the latest `keep` of the family, and perhaps a few more.
  void add_run(const std::string& family, const std::string& run, std::size_t keep);
  /// Oldest first.
  std::vector<std::string> runs();

  void save_speed(const StoredSpeed& speed);
  std::vector<StoredSpeed> speeds();

  void save_load(const std::string& node, std::string_view series, const StoredLoad& load);
  std::optional<StoredLoad> load(const std::string& node, std::string_view series);

  /// Forgets the oldest runs past `most_runs`, and the load of nodes not heard of since `before`.
  void prune(Timestamp before);

 private:
  Database& database_;
};

}  // namespace blomers::db
