// Accepted jobs, and what has become of them and of their tasks.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/clock.hpp"
#include "db/sqlite/database.hpp"

namespace blomers::db {

struct JobEnd {
  Timestamp time;
  std::string outcome;  ///< "done" or "cancelled"
  int done = 0;         ///< tasks
  Seconds core_time{0};
};

struct JobRow {
  std::int64_t id = 0;
  std::string name;
  std::string user;
  int priority = 0;
  std::optional<Timestamp> deadline;
  int tasks = 0;
  Timestamp submitted;
  std::optional<JobEnd> end;
};

struct RunRow {
  std::string task;
  std::string state;
  std::vector<std::string> nodes;
  int cores = 1;
  Timestamp start;
  Timestamp end;
};

class JobJournal {
 public:
  explicit JobJournal(Database& database) : database_(database) {}

  /// Gives the new job's ID, which is never used again. `key` may be empty.
  std::int64_t append(const JobRow& job, const std::string& key, const std::string& definition);
  void record_run(std::int64_t job, const RunRow& run);
  void record_end(std::int64_t job, const JobEnd& end);
  /// Forgets some of the jobs that ended before this. False once none is left.
  bool prune(Timestamp before);

  std::optional<JobRow> find(std::int64_t id);
  std::optional<JobRow> latest_named(const std::string& name);
  std::vector<JobRow> submitted_with(const std::string& user, const std::string& key);
  std::vector<JobRow> unfinished();
  /// The latest `count` to end, of `user` or of all if that is empty, earliest first.
  std::vector<JobRow> finished(const std::string& user, int count);

  std::string definition(std::int64_t job);
  std::vector<RunRow> runs(std::int64_t job);

 private:
  template <class... Values>
  std::vector<JobRow> select(std::string_view condition, const Values&... values);

  Database& database_;
};

}  // namespace blomers::db
