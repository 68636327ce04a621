// What a caller is shown of a job's definition, runs and attempts.
#pragma once

#include "scheduler/execution/attempts.hpp"

namespace blomers::service {

bool may_manage(const wire::Caller& caller, const db::JobRow& job);

/// What the loop knows of a job's running tasks beyond the journal, copied for another thread.
struct LiveProgress {
  struct OpenAttempt {
    orders::Status status;
    bool waiting = false;
  };
  std::map<AttemptId, OpenAttempt> attempts;
  std::map<std::string, Timestamp> expected_ends;  ///< by task
};

/// Of the attempts that `filter` may match, and of their tasks.
LiveProgress live_progress(const queue::Queue& queue, const Attempts& attempts, queue::JobId id,
                           const db::AttemptFilter& filter = {});

// The rest may be called on any thread that has its own connection to the journal.

/// What `caller` may see of it. With a `task`, the other tasks are left out.
Json definition_for(const wire::Caller& caller, const db::JobRow& job, const db::JobJournal& journal,
                    const std::string& task);
/// Nothing if it cannot be read.
std::optional<model::Job> stored_definition(const db::JobJournal& journal, queue::JobId id);

/// The journal's runs, with what has changed since of those that it has as running.
std::vector<db::RunRow> current_runs(const db::JobJournal& journal, const db::JobRow& job,
                                     const LiveProgress& live, const std::string& task = "");
Json run_json(const db::RunRow& run);
Json promise_json(const db::PromisedEnd& end);

/// How a closed attempt ended; `unknown` if its record cannot be read.
orders::Status stored_status(const db::AttemptRow& attempt);
/// Only the job's `owner` sees messages and paths.
Json attempt_json(const db::JobRow& job, const db::AttemptRow& row, const LiveProgress& live, bool owner);

/// Gives "values" to the attempts of a sweep that have failed. It reads the definition only if one has.
class SweepValues {
 public:
  SweepValues(const db::JobJournal& journal, queue::JobId id) : journal_(journal), id_(id) {}
  void add_to(Json& attempt);

 private:
  const db::JobJournal& journal_;
  queue::JobId id_;
  std::optional<std::map<std::string, model::Task, std::less<>>> sweeps_;
};

}  // namespace blomers::service
