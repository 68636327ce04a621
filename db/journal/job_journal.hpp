// Accepted jobs, and what has become of them and of their tasks.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/clock.hpp"
#include "db/sqlite/database.hpp"

namespace blomers::db {

struct JobEnd {
  Timestamp time;
  std::string outcome;  ///< "done", "failed" or "cancelled"
  int done = 0;         ///< tasks
  Seconds core_time{0};
  int failed = 0;
  int skipped = 0;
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
  bool held = false;
  std::optional<Timestamp> restored;  ///< when the backup was made from which it was restored, unfinished
  // These spare a long list two queries for each job.
  bool has_memory_overruns = false;
  bool has_agreements = false;  ///< with another site
};

/// A job's place among the finished ones, of which several may end at the same time.
struct EndOrder {
  Timestamp ended = Timestamp::max();
  std::int64_t id = 0;
};

struct RunRow {
  std::string task;
  std::string state;
  std::vector<std::string> nodes;
  int cores = 1;
  Timestamp start;
  Timestamp end;
  int failures = 0;
  int losses = 0;
  double memory_factor = 1;
  Timestamp not_before;
  std::vector<std::vector<std::string>> gpus;  ///< empty, or their IDs on each node
};

struct PastRun {
  std::int64_t job = 0;
  std::string job_name;
  RunRow run;
};

struct AttemptRow {
  std::int64_t id = 0;
  std::int64_t job = 0;
  std::string task;
  std::vector<std::string> nodes;
  int cores = 1;
  Timestamp given;
  Timestamp promised_end;
  std::string claimant;  ///< names the dispatchers whose spool shows whether it has started
  std::string host;      ///< the dispatcher's machine
  std::string spool;     ///< and the folder there that has its logs
  bool local = false;    ///< whether its node was taken to be that machine
  std::string status;    ///< how it ended, as JSON; empty while it is open
  bool leases = false;   ///< it was given to a dispatcher that holds leases, whose records no older one reads
  bool watched = false;  ///< if it runs, its node's agent knows
  bool uncollected = false;  ///< it has ended, and its dispatcher has yet to fetch its output
};

/// The most memory that a copy of a task has used, where that is more than it asked for.
struct MemoryOverrun {
  std::string task;
  Bytes asked;
  Bytes peak;
};

/// Some of a job's attempts.
struct AttemptFilter {
  std::int64_t after = 0;  ///< the ID of an attempt
  std::string task;        ///< "render" for all its copies, or "render[3]"; empty for any
  bool failed = false;     ///< only those at tasks that have failed for good
  int limit = -1;          ///< none if negative
  bool latest = false;     ///< whether the limit keeps the last ones, and not the first
  bool open = false;       ///< only those that have not ended; not with `failed`
};

class JobJournal {
 public:
  explicit JobJournal(Database& database) : database_(database) {}

  /// Gives the new job's ID, which is never used again. `key` may be empty.
  std::int64_t append(const JobRow& job, const std::string& key, const std::string& definition);
  /// Leaves the next `count` IDs unused.
  void skip_ids(int count);
  void record_run(std::int64_t job, const RunRow& run);
  void record_end(std::int64_t job, const JobEnd& end);
  /// Stores a new definition, with the name, priority, deadline and count of tasks that go with it.
  void record_definition(const JobRow& job, const std::string& definition);
  /// The sizes of the input files of each copy of a task.
  void record_input_sizes(std::int64_t job, const std::string& task, const std::vector<Bytes>& sizes);
  void record_memory_overrun(std::int64_t job, const MemoryOverrun& overrun);
  void record_hold(std::int64_t job, bool held);
  /// Replaces the job's holds on single tasks.
  void record_held_tasks(std::int64_t job, const std::set<std::string>& tasks);
  void forget_runs(std::int64_t job, const std::vector<std::string>& tasks);
  /// Undoes a job's end, its holds and its promised end, and forgets that these tasks ran.
  void reopen(std::int64_t job, const std::vector<std::string>& tasks);
  /// Gives the runs and attempts of tasks new names, all at once, so that names may be swapped.
  void rename_tasks(std::int64_t job, const std::vector<std::pair<std::string, std::string>>& names);
  void open_attempt(const AttemptRow& attempt);
  /// Stores its status and the flags that follow it.
  void update_attempt(const AttemptRow& attempt);
  /// Marks every unfinished job as restored from a backup made at this time.
  void record_restore(Timestamp backup);
  /// Deletes a bounded number of rows of the jobs that ended before this, but for those `kept`. A job is
  /// hidden before its first row goes. False once none is left.
  bool prune(Timestamp before, const std::function<std::vector<std::int64_t>()>& kept);

  const Database& database() const { return database_; }
  std::optional<JobRow> find(std::int64_t id) const;
  /// The job with the highest ID up to this one.
  std::optional<JobRow> find_at_or_before(std::int64_t id) const;
  /// The user's latest job of this name.
  std::optional<JobRow> latest_named(const std::string& user, const std::string& name) const;
  /// The unfinished jobs of this name, whoever's they are; if there is none, each user's latest.
  std::vector<JobRow> named(const std::string& name) const;
  std::vector<JobRow> submitted_with(const std::string& user, const std::string& key) const;
  std::vector<JobRow> unfinished() const;
  /// The latest `count` to end, of `user` or of all if that is empty, earliest first.
  std::vector<JobRow> finished(const std::string& user, int count, EndOrder before = {}) const;
  /// The latest `count` jobs that are unfinished or ended after `since`, of `user` or of all, latest first.
  std::vector<JobRow> active_since(Timestamp since, const std::string& user, int count) const;

  std::string definition(std::int64_t job) const;
  /// In the order of their starts. `task` is as in an AttemptFilter.
  std::vector<RunRow> runs(std::int64_t job, const std::string& task = "") const;
  /// The same, one at a time.
  void for_each_run(std::int64_t job, const std::string& task,
                    const std::function<void(RunRow&)>& take) const;
  std::set<std::string> held_tasks(std::int64_t job) const;
  /// By task.
  std::map<std::string, std::vector<Bytes>> input_sizes(std::int64_t job) const;
  /// The `count` largest.
  std::vector<MemoryOverrun> memory_overruns(std::int64_t job, int count) const;
  /// Up to `count` tasks of any job that were done or failed after this, latest first.
  std::vector<PastRun> runs_since(Timestamp since, int count) const;
  /// Of its tasks that are done or have failed.
  std::optional<Timestamp> latest_end(std::int64_t job) const;
  /// The key of the job's submission; empty if it had none.
  std::string key(std::int64_t job) const;

  /// Oldest first.
  std::vector<AttemptRow> attempts(std::int64_t job, const AttemptFilter& filter = {}) const;
  bool has_attempt(std::int64_t id) const;
  std::vector<AttemptRow> open_attempts() const;
  std::vector<AttemptRow> uncollected_attempts() const;
  std::int64_t last_attempt() const;

 private:
  template <class... Values>
  std::vector<JobRow> select(std::string_view condition, const Values&... values) const;

  Database& database_;
};

}  // namespace blomers::db
