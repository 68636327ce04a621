// What each user has used of each node, hour by hour. It is kept when the jobs themselves are forgotten.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/clock.hpp"
#include "db/sqlite/database.hpp"

namespace blomers::db {

/// Sums over attempts. What was measured of only some of them comes with the time that those ran.
struct Usage {
  double attempts = 0;
  double failed = 0;
  double seconds = 0;
  double core_seconds = 0;  ///< held
  double gpu_seconds = 0;   ///< held
  double cpu_seconds = 0;
  double cpu_measured = 0;        ///< core-seconds
  double asked_memory = 0;        ///< byte-seconds
  double asked_memory_known = 0;  ///< seconds
  double peak_memory = 0;         ///< byte-seconds, as if each had stayed at its peak
  double memory_measured = 0;     ///< seconds
  double joules = 0;
  double energy_measured = 0;  ///< seconds

  void add(const Usage& other, double times = 1);
};

struct UsageRow {
  Timestamp hour;  ///< the start of an hour of local time, or of a day once it is old
  std::string user;
  std::string node;
  Usage usage;
};

struct UsageQuery {
  Timestamp from;
  Timestamp until;
  std::optional<std::string> user;
  std::optional<std::string> node;
  // What is not told apart is summed, and left empty in the rows.
  bool by_hour = false;
  bool by_user = false;
  bool by_node = false;
};

class UsageStore {
 public:
  explicit UsageStore(Database& database) : database_(database) {}

  void add(const UsageRow& row);
  /// Of the hours that start in the query's period.
  std::vector<UsageRow> sums(const UsageQuery& query) const;
  /// Merges the hours of each day from `from` to `until`.
  void merge_hours(Timestamp from, Timestamp until);

 private:
  Database& database_;
};

}  // namespace blomers::db
