#include "db/journal/job_journal.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"

namespace blomers::db {
namespace {

JobRow job_in(const Statement& row) {
  JobRow job{.id = row.integer(0),
             .name = row.text(1),
             .user = row.text(2),
             .priority = static_cast<int>(row.integer(3)),
             .tasks = static_cast<int>(row.integer(5)),
             .submitted = from_unix_seconds(row.real(6))};
  if (!row.is_null(4)) job.deadline = from_unix_seconds(row.real(4));
  if (!row.is_null(7)) {
    job.end = {from_unix_seconds(row.real(7)), row.text(8), static_cast<int>(row.integer(9)),
               Seconds{row.real(10)}};
  }
  return job;
}

std::optional<JobRow> first_of(std::vector<JobRow> jobs) {
  return jobs.empty() ? std::nullopt : std::optional(std::move(jobs.front()));
}

}  // namespace

template <class... Values>
std::vector<JobRow> JobJournal::select(std::string_view condition, const Values&... values) {
  constexpr std::string_view columns =
      "id, name, user, priority, deadline, tasks, submitted, ended, outcome, done, core_seconds";
  std::vector<JobRow> jobs;
  Statement row = database_.query(fmt::format("SELECT {} FROM jobs WHERE {}", columns, condition), values...);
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

void JobJournal::record_run(std::int64_t job, const RunRow& run) {
  database_.run("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?)", job, run.task, run.state,
                fmt::format("{}", fmt::join(run.nodes, "\n")), run.cores, unix_seconds(run.start),
                unix_seconds(run.end));
}

void JobJournal::record_end(std::int64_t job, const JobEnd& end) {
  database_.run(
      "UPDATE jobs SET ended = ?, outcome = ?, done = ?, core_seconds = ? WHERE id = ? AND ended IS NULL",
      unix_seconds(end.time), end.outcome, end.done, end.core_time.count(), job);
}

bool JobJournal::prune(Timestamp before) {
  return database_.run("DELETE FROM jobs WHERE id IN (SELECT id FROM jobs WHERE ended < ? LIMIT 200)",
                       unix_seconds(before)) > 0;
}

std::optional<JobRow> JobJournal::find(std::int64_t id) {
  return first_of(select("id = ?", id));
}

std::optional<JobRow> JobJournal::latest_named(const std::string& name) {
  return first_of(select("name = ? ORDER BY id DESC LIMIT 1", name));
}

std::vector<JobRow> JobJournal::submitted_with(const std::string& user, const std::string& key) {
  return select("user = ? AND key = ? ORDER BY id", user, key);
}

std::vector<JobRow> JobJournal::unfinished() {
  return select("ended IS NULL ORDER BY id");
}

std::vector<JobRow> JobJournal::finished(const std::string& user, int count) {
  std::vector<JobRow> jobs =
      select("ended IS NOT NULL AND ? IN ('', user) ORDER BY ended DESC LIMIT ?", user, count);
  std::ranges::reverse(jobs);
  return jobs;
}

std::string JobJournal::definition(std::int64_t job) {
  Statement row = database_.query("SELECT definition FROM jobs WHERE id = ?", job);
  return row.next() ? row.text(0) : "";
}

std::vector<RunRow> JobJournal::runs(std::int64_t job) {
  std::vector<RunRow> runs;
  Statement row = database_.query(
      "SELECT task, state, nodes, cores, start, end FROM runs WHERE job = ? ORDER BY start", job);
  while (row.next()) {
    const std::string lines = row.text(2);
    const std::vector<std::string_view> nodes = split(lines, "\n");
    runs.push_back({row.text(0), row.text(1), std::vector<std::string>(nodes.begin(), nodes.end()),
                    static_cast<int>(row.integer(3)), from_unix_seconds(row.real(4)),
                    from_unix_seconds(row.real(5))});
  }
  return runs;
}

}  // namespace blomers::db
