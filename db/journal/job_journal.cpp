#include "db/journal/job_journal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/text.hpp"

namespace blomers::db {
namespace {

JobRow job_in(const Statement& row) {
  JobRow job{.id = row.integer(0),
             .name = row.text(1),
             .user = row.text(2),
             .priority = static_cast<int>(row.integer(3)),
             .tasks = static_cast<int>(row.integer(5)),
             .submitted = from_unix_seconds(row.real(6)),
             .held = row.integer(13) != 0,
             .has_memory_overruns = row.integer(15) != 0,
             .has_agreements = row.integer(16) != 0};
  if (!row.is_null(4)) job.deadline = from_unix_seconds(row.real(4));
  if (!row.is_null(14)) job.restored = from_unix_seconds(row.real(14));
  if (!row.is_null(7)) {
    job.end = {from_unix_seconds(row.real(7)),    row.text(8),
               static_cast<int>(row.integer(9)),  Seconds{row.real(10)},
               static_cast<int>(row.integer(11)), static_cast<int>(row.integer(12))};
  }
  return job;
}

std::string as_lines(const std::vector<std::string>& names) {
  return fmt::format("{}", fmt::join(names, "\n"));
}

std::vector<std::string> lines_in(const std::string& text) {
  const std::vector<std::string_view> lines = split(text, "\n");
  return {lines.begin(), lines.end()};
}

/// From all the columns of `runs`.
RunRow run_in(const Statement& row) {
  return {row.text(1),
          row.text(2),
          lines_in(row.text(3)),
          static_cast<int>(row.integer(4)),
          from_unix_seconds(row.real(5)),
          from_unix_seconds(row.real(6)),
          static_cast<int>(row.integer(7)),
          static_cast<int>(row.integer(8)),
          row.real(9),
          from_unix_seconds(row.real(10))};
}

std::vector<AttemptRow> attempts_in(Statement row) {
  std::vector<AttemptRow> attempts;
  while (row.next()) {
    attempts.push_back({row.integer(0), row.integer(1), row.text(2), lines_in(row.text(3)),
                        static_cast<int>(row.integer(4)), from_unix_seconds(row.real(5)),
                        from_unix_seconds(row.real(6)), row.text(7), row.text(8), row.text(9),
                        row.integer(10) != 0, row.is_null(11) ? "" : row.text(11), row.integer(12) != 0,
                        row.integer(13) != 0, row.integer(14) != 0});
  }
  return attempts;
}

/// The rows of job ?1 in `table` that are of the task ?2, or of its copies, by two searches of an index.
std::string rows_of_task(std::string_view table) {
  return fmt::format(
      R"((SELECT * FROM {0} WHERE job = ?1 AND task = ?2 UNION ALL
          SELECT * FROM {0} WHERE job = ?1 AND task > ?2 || '[' AND task < ?2 || '\'))",
      table);
}

std::optional<JobRow> first_of(std::vector<JobRow> jobs) {
  return jobs.empty() ? std::nullopt : std::optional(std::move(jobs.front()));
}

}  // namespace

template <class... Values>
std::vector<JobRow> JobJournal::select(std::string_view condition, const Values&... values) const {
  constexpr std::string_view columns =
      "id, name, user, priority, deadline, tasks, submitted, ended, outcome, done, core_seconds, failed, "
      "skipped, held, restored, EXISTS (SELECT 1 FROM memory_overruns WHERE job = jobs.id), "
      "EXISTS (SELECT 1 FROM agreements WHERE job = jobs.id)";
  std::vector<JobRow> jobs;
  Statement row = database_.query(
      fmt::format("SELECT {} FROM jobs WHERE id NOT IN expired_jobs AND {}", columns, condition), values...);
  while (row.next()) jobs.push_back(job_in(row));
  return jobs;
}

std::int64_t JobJournal::append(const JobRow& job, const std::string& key, const std::string& definition) {
  database_.run(
      "INSERT INTO jobs (name, user, key, priority, deadline, tasks, submitted, definition)"
      " VALUES (?, ?, nullif(?, ''), ?, ?, ?, ?, ?)",
      job.name, job.user, key, job.priority,
      job.deadline ? std::optional(unix_seconds(*job.deadline)) : std::nullopt, job.tasks,
      unix_seconds(job.submitted), definition);
  return database_.last_row_id();
}

void JobJournal::skip_ids(int count) {
  if (count > 0) database_.run("UPDATE sqlite_sequence SET seq = seq + ? WHERE name = 'jobs'", count);
}

void JobJournal::record_run(std::int64_t job, const RunRow& run) {
  database_.run("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", job, run.task,
                run.state, as_lines(run.nodes), run.cores, unix_seconds(run.start), unix_seconds(run.end),
                run.failures, run.losses, run.memory_factor, unix_seconds(run.not_before));
  if (run.gpus.empty()) return;
  std::string lines;
  for (const std::vector<std::string>& ids : run.gpus) lines += fmt::format("{}\n", fmt::join(ids, ","));
  database_.run("INSERT OR REPLACE INTO run_gpus VALUES (?, ?, ?)", job, run.task, lines);
}

void JobJournal::record_end(std::int64_t job, const JobEnd& end) {
  database_.run(
      "UPDATE jobs SET ended = ?, outcome = ?, done = ?, core_seconds = ?, failed = ?, skipped = ?"
      " WHERE id = ? AND ended IS NULL",
      unix_seconds(end.time), end.outcome, end.done, end.core_time.count(), end.failed, end.skipped, job);
}

void JobJournal::record_definition(const JobRow& job, const std::string& definition) {
  database_.run(
      "UPDATE jobs SET name = ?, priority = ?, deadline = ?, tasks = ?, definition = ? WHERE id = ?",
      job.name, job.priority, job.deadline ? std::optional(unix_seconds(*job.deadline)) : std::nullopt,
      job.tasks, definition, job.id);
}

void JobJournal::record_hold(std::int64_t job, bool held) {
  database_.run("UPDATE jobs SET held = ? WHERE id = ?", held, job);
}

void JobJournal::reopen(std::int64_t job, const std::vector<std::string>& tasks) {
  database_.run("UPDATE jobs SET ended = NULL, outcome = NULL, held = 0 WHERE id = ?", job);
  database_.run("DELETE FROM promised_ends WHERE job = ?", job);
  record_held_tasks(job, {});
  forget_runs(job, tasks);
}

void JobJournal::record_held_tasks(std::int64_t job, const std::set<std::string>& tasks) {
  database_.run("DELETE FROM held_tasks WHERE job = ?", job);
  for (const std::string& task : tasks) database_.run("INSERT INTO held_tasks VALUES (?, ?)", job, task);
}

std::set<std::string> JobJournal::held_tasks(std::int64_t job) const {
  std::set<std::string> tasks;
  for (Statement row = database_.query("SELECT task FROM held_tasks WHERE job = ?", job); row.next();)
    tasks.insert(row.text(0));
  return tasks;
}

void JobJournal::forget_runs(std::int64_t job, const std::vector<std::string>& tasks) {
  for (const std::string& task : tasks)
    database_.run("DELETE FROM runs WHERE job = ? AND task = ?", job, task);
}

void JobJournal::rename_tasks(std::int64_t job,
                              const std::vector<std::pair<std::string, std::string>>& names) {
  if (names.empty()) return;
  database_.run("CREATE TEMP TABLE renamed (old TEXT PRIMARY KEY, new TEXT NOT NULL)");
  for (const auto& [from, to] : names) database_.run("INSERT INTO renamed VALUES (?, ?)", from, to);
  database_.run("UPDATE attempts SET task = new FROM renamed WHERE job = ? AND task = old", job);
  // No task's name starts with a space, so these are free while the old names go.
  database_.run("UPDATE runs SET task = ' ' || new FROM renamed WHERE job = ? AND task = old", job);
  database_.run("UPDATE runs SET task = substr(task, 2) WHERE job = ? AND task LIKE ' %'", job);
  database_.run("DELETE FROM run_gpus WHERE job = ? AND task IN (SELECT old FROM renamed)", job);
  database_.run("DROP TABLE renamed");
}

void JobJournal::open_attempt(const AttemptRow& attempt) {
  database_.run("INSERT INTO attempts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?, ?, 0)", attempt.id,
                attempt.job, attempt.task, as_lines(attempt.nodes), attempt.cores,
                unix_seconds(attempt.given), unix_seconds(attempt.promised_end), attempt.claimant,
                attempt.host, attempt.spool, attempt.local, attempt.leases, attempt.watched);
}

void JobJournal::update_attempt(const AttemptRow& attempt) {
  database_.run(
      "UPDATE attempts SET status = nullif(?, ''), leases = ?, watched = ?, uncollected = ? WHERE id = ?",
      attempt.status, attempt.leases, attempt.watched, attempt.uncollected, attempt.id);
}

void JobJournal::record_restore(Timestamp backup) {
  database_.run("UPDATE jobs SET restored = ? WHERE ended IS NULL", unix_seconds(backup));
}

bool JobJournal::prune(Timestamp before, const std::function<std::vector<std::int64_t>()>& kept) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> tables_and_keys{
      {{"attempts", "id"},
       {"runs", "job, task"},
       {"run_gpus", "job, task"},
       {"input_sizes", "rowid"},
       {"memory_overruns", "job, task"},
       {"held_tasks", "job, task"}}};
  if (database_.number("SELECT count(*) FROM expired_jobs") == 0 &&
      database_.run("INSERT INTO expired_jobs SELECT id FROM jobs WHERE ended < ?"
                    " AND id NOT IN (SELECT value FROM json_each(?)) LIMIT 100",
                    unix_seconds(before), fmt::format("[{}]", fmt::join(kept(), ","))) == 0)
    return false;
  std::int64_t rows_left = 500;
  for (const auto& [table, key] : tables_and_keys) {
    rows_left -= database_.run(
        fmt::format("DELETE FROM {0} WHERE ({1}) IN (SELECT {1} FROM {0} WHERE job IN expired_jobs LIMIT ?)",
                    table, key),
        rows_left);
    if (rows_left == 0) return true;
  }
  database_.run("DELETE FROM jobs WHERE id IN expired_jobs");
  return true;
}

std::optional<JobRow> JobJournal::find(std::int64_t id) const {
  return first_of(select("id = ?", id));
}

std::optional<JobRow> JobJournal::latest_named(const std::string& user, const std::string& name) const {
  return first_of(select("name = ? AND user = ? ORDER BY id DESC LIMIT 1", name, user));
}

std::vector<JobRow> JobJournal::named(const std::string& name) const {
  std::vector<JobRow> live = select("name = ? AND ended IS NULL ORDER BY id", name);
  if (!live.empty()) return live;
  return select("id IN (SELECT max(id) FROM jobs WHERE name = ? GROUP BY user) ORDER BY id", name);
}

std::vector<JobRow> JobJournal::submitted_with(const std::string& user, const std::string& key) const {
  return select("user = ? AND key = ? ORDER BY id", user, key);
}

std::vector<JobRow> JobJournal::unfinished() const {
  return select("ended IS NULL ORDER BY id");
}

std::vector<JobRow> JobJournal::finished(const std::string& user, int count, EndOrder before) const {
  std::vector<JobRow> jobs =
      select("(ended, id) < (?, ?) AND ? IN ('', user) ORDER BY ended DESC, id DESC LIMIT ?",
             unix_seconds(before.ended), before.id, user, count);
  std::ranges::reverse(jobs);
  return jobs;
}

std::vector<JobRow> JobJournal::active_since(Timestamp since, const std::string& user, int count) const {
  // With "+id" SQLite uses the index of ends, and does not scan the table in the order of IDs.
  return select("(ended IS NULL OR ended > ?) AND ? IN ('', user) ORDER BY +id DESC LIMIT ?",
                unix_seconds(since), user, count);
}

std::optional<JobRow> JobJournal::find_at_or_before(std::int64_t id) const {
  const std::vector<JobRow> jobs = select("id <= ? ORDER BY id DESC LIMIT 1", id);
  return jobs.empty() ? std::nullopt : std::optional(jobs.front());
}

std::string JobJournal::definition(std::int64_t job) const {
  Statement row = database_.query("SELECT definition FROM jobs WHERE id = ?", job);
  return row.next() ? row.text(0) : "";
}

std::vector<RunRow> JobJournal::runs(std::int64_t job, const std::string& task) const {
  std::vector<RunRow> runs;
  for_each_run(job, task, [&runs](RunRow& run) { runs.push_back(std::move(run)); });
  return runs;
}

void JobJournal::for_each_run(std::int64_t job, const std::string& task,
                              const std::function<void(RunRow&)>& take) const {
  const std::string source =
      task.empty() ? "(SELECT * FROM runs WHERE job = ?1 AND ?2 = '')" : rows_of_task("runs");
  Statement row = database_.query(
      fmt::format(
          "SELECT run.*, ifnull(gpus, '') FROM {} AS run LEFT JOIN run_gpus USING (job, task) ORDER BY start",
          source),
      job, task);
  while (row.next()) {
    RunRow run = run_in(row);
    for (const std::string& line : lines_in(row.text(11))) {
      const std::vector<std::string_view> ids = split(line, ",");
      run.gpus.emplace_back(ids.begin(), ids.end());
    }
    take(run);
  }
}

std::vector<PastRun> JobJournal::runs_since(Timestamp since, int count) const {
  std::vector<PastRun> runs;
  Statement row = database_.query(
      "SELECT runs.*, name FROM runs JOIN jobs ON id = job"
      " WHERE end > ? AND state IN ('done', 'failed') ORDER BY end DESC LIMIT ?",
      unix_seconds(since), count);
  while (row.next()) runs.push_back({row.integer(0), row.text(11), run_in(row)});
  return runs;
}

std::optional<Timestamp> JobJournal::latest_end(std::int64_t job) const {
  Statement row =
      database_.query("SELECT max(end) FROM runs WHERE job = ? AND state IN ('done', 'failed')", job);
  return row.next() && !row.is_null(0) ? std::optional(from_unix_seconds(row.real(0))) : std::nullopt;
}

std::string JobJournal::key(std::int64_t job) const {
  Statement row = database_.query("SELECT ifnull(key, '') FROM jobs WHERE id = ?", job);
  return row.next() ? row.text(0) : "";
}

std::vector<AttemptRow> JobJournal::attempts(std::int64_t job, const AttemptFilter& filter) const {
  constexpr std::string_view has_failed =
      "(SELECT state FROM runs WHERE job = ?1 AND task = attempt.task) = 'failed'";
  // With "+id" SQLite searches by the task, and does not scan the job's attempts in the order of their IDs.
  const std::string sql = fmt::format(
      "SELECT * FROM {0} AS attempt WHERE job = ?1 AND {1} > ?3 AND {2} ORDER BY {1} {3} LIMIT ?4",
      filter.task.empty() ? "attempts" : rows_of_task("attempts"), filter.task.empty() ? "id" : "+id",
      filter.failed ? has_failed
      : filter.open ? "status IS NULL"
                    : "true",
      filter.latest ? "DESC" : "");
  std::vector<AttemptRow> found =
      attempts_in(database_.query(sql, job, filter.task, filter.after, filter.limit));
  if (filter.latest) std::ranges::reverse(found);
  return found;
}

bool JobJournal::has_attempt(std::int64_t id) const {
  return database_.query("SELECT 1 FROM attempts WHERE id = ?", id).next();
}

std::vector<AttemptRow> JobJournal::open_attempts() const {
  return attempts_in(database_.query("SELECT * FROM attempts WHERE status IS NULL"));
}

std::vector<AttemptRow> JobJournal::uncollected_attempts() const {
  return attempts_in(database_.query("SELECT * FROM attempts WHERE uncollected"));
}

std::int64_t JobJournal::last_attempt() const {
  Statement row = database_.query("SELECT ifnull(max(id), 0) FROM attempts");
  return row.next() ? row.integer(0) : 0;
}

}  // namespace blomers::db
