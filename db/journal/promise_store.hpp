// The end times that were promised for jobs, and how many of them were kept.
#pragma once

#include <optional>

#include "core/clock.hpp"
#include "db/sqlite/database.hpp"

namespace blomers::db {

/// A guaranteed deadline, or the end that was promised to a hosted job's home site.
enum class Promise { guaranteed, hosted };

struct PromiseCount {
  std::int64_t kept = 0;
  std::int64_t broken = 0;
};

/// The first expected end that a job was given, with its range.
struct PromisedEnd {
  Timestamp made;
  Timestamp optimistic;
  Timestamp expected;
  Timestamp cautious;
};

class PromiseStore {
 public:
  explicit PromiseStore(Database& database) : database_(database) {}

  void save_promise(std::int64_t job, Promise kind, Timestamp due);
  std::optional<Timestamp> due(std::int64_t job, Promise kind);
  /// A promise is broken once its time has passed with the job unfinished, or if the job was given back.
  /// One whose job was cancelled in time counts as neither.
  PromiseCount count_promises(Promise kind, Timestamp now);

  /// Changes nothing if the job has one already.
  void save_promised_end(std::int64_t job, const PromisedEnd& end);
  std::optional<PromisedEnd> promised_end(std::int64_t job);

 private:
  Database& database_;
};

}  // namespace blomers::db
