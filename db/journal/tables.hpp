// The job journal's tables, as steps of the scheduler's schema.
#pragma once

#include <string_view>

namespace blomers::db {

// Times are Unix seconds.
constexpr std::string_view journal_tables = R"sql(
  CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    user TEXT NOT NULL,
    key TEXT,  -- of its submission, so that a retry counts once
    priority INTEGER NOT NULL,
    deadline REAL,
    tasks INTEGER NOT NULL,
    submitted REAL NOT NULL,
    ended REAL,
    outcome TEXT,
    held INTEGER NOT NULL DEFAULT 0,
    done INTEGER NOT NULL DEFAULT 0,
    failed INTEGER NOT NULL DEFAULT 0,
    skipped INTEGER NOT NULL DEFAULT 0,
    core_seconds REAL NOT NULL DEFAULT 0,
    definition TEXT NOT NULL
  );
  CREATE INDEX jobs_by_name ON jobs (name);
  CREATE INDEX jobs_by_key ON jobs (user, key) WHERE key IS NOT NULL;
  CREATE INDEX jobs_by_end ON jobs (ended);
  CREATE TABLE runs (
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    task TEXT NOT NULL,
    state TEXT NOT NULL,
    nodes TEXT NOT NULL,  -- a name a line
    cores INTEGER NOT NULL,
    start REAL NOT NULL,
    end REAL NOT NULL,
    failures INTEGER NOT NULL,
    losses INTEGER NOT NULL,
    memory_factor REAL NOT NULL,
    not_before REAL NOT NULL,
    PRIMARY KEY (job, task)
  ) WITHOUT ROWID;
  CREATE INDEX runs_by_end ON runs (end);
  CREATE TABLE attempts (
    id INTEGER PRIMARY KEY,
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    task TEXT NOT NULL,
    nodes TEXT NOT NULL,
    cores INTEGER NOT NULL,
    given REAL NOT NULL,
    promised_end REAL NOT NULL,
    claimant TEXT NOT NULL,
    host TEXT NOT NULL,
    spool TEXT NOT NULL,
    local INTEGER NOT NULL,
    status TEXT  -- JSON; null while it is open
  );
  CREATE INDEX attempts_by_job ON attempts (job);
  CREATE INDEX open_attempts ON attempts (id) WHERE status IS NULL;
)sql";

constexpr std::string_view lease_columns = R"sql(
  ALTER TABLE attempts ADD COLUMN leases INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE attempts ADD COLUMN watched INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE attempts ADD COLUMN uncollected INTEGER NOT NULL DEFAULT 0;
  CREATE INDEX uncollected_attempts ON attempts (id) WHERE uncollected;
  ALTER TABLE jobs ADD COLUMN restored REAL;
)sql";

// The attempts that are still in the journal count in the hour in which they were given, on their first node.
constexpr std::string_view usage_tables = R"sql(
  CREATE TABLE input_sizes (
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    task TEXT NOT NULL,
    sizes TEXT NOT NULL,  -- of each copy, in bytes, separated by spaces
    PRIMARY KEY (job, task)
  );
  CREATE TABLE memory_overruns (
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    task TEXT NOT NULL,
    asked INTEGER NOT NULL,
    peak INTEGER NOT NULL,
    PRIMARY KEY (job, task)
  ) WITHOUT ROWID;
  CREATE TABLE usage (  -- the members of db::Usage
    hour REAL NOT NULL,
    user TEXT NOT NULL,
    node TEXT NOT NULL,
    attempts REAL NOT NULL,
    failed REAL NOT NULL,
    seconds REAL NOT NULL,
    core_seconds REAL NOT NULL,
    gpu_seconds REAL NOT NULL,
    cpu_seconds REAL NOT NULL,
    cpu_measured REAL NOT NULL,
    asked_memory REAL NOT NULL,
    asked_memory_known REAL NOT NULL,
    peak_memory REAL NOT NULL,
    memory_measured REAL NOT NULL,
    joules REAL NOT NULL,
    energy_measured REAL NOT NULL,
    PRIMARY KEY (hour, user, node)
  ) WITHOUT ROWID;
  INSERT INTO usage
    SELECT hour, user, node, count(*), total(has_failed), total(took), total(took * cores), 0, total(cpu),
           total(iif(cpu IS NULL, 0, took * cores)), 0, 0, total(took * memory),
           total(iif(memory IS NULL, 0, took)), 0, 0
    FROM (SELECT unixepoch(strftime('%Y-%m-%d %H:00', given, 'unixepoch', 'localtime'), 'utc') AS hour, user, cores,
                 substr(nodes, 1, instr(nodes || char(10), char(10)) - 1) AS node,
                 status ->> 'real_seconds' AS took, status ->> 'cpu_seconds' AS cpu,
                 status ->> 'memory_bytes' AS memory,
                 status ->> 'outcome' != 'stopped' AND status ->> 'exit' IS NOT 0 AS has_failed
          FROM (SELECT job, given, cores, nodes, iif(json_valid(status), status, '{}') AS status FROM attempts)
          JOIN jobs ON jobs.id = job)
    WHERE took IS NOT NULL AND hour IS NOT NULL
    GROUP BY hour, user, node;
)sql";

constexpr std::string_view task_hold_and_promised_end_tables = R"sql(
  CREATE TABLE held_tasks (
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    task TEXT NOT NULL,  -- a task with all its copies, or one copy
    PRIMARY KEY (job, task)
  ) WITHOUT ROWID;
  CREATE TABLE promised_ends (
    job INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    made REAL NOT NULL,
    optimistic REAL NOT NULL,
    expected REAL NOT NULL,
    cautious REAL NOT NULL
  );
)sql";

constexpr std::string_view paging_and_pruning = R"sql(
  CREATE INDEX attempts_by_task ON attempts (job, task);
  CREATE TABLE expired_jobs (  -- hidden, while their rows are deleted a few at a time
    job INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE
  );
)sql";

}  // namespace blomers::db
