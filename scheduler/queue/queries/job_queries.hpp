// The methods that list and describe jobs. None holds the event loop for long, however large its answer.
#pragma once

#include "db/scheduler/database_reader.hpp"
#include "scheduler/queue/queries/job_summaries.hpp"
#include "scheduler/queue/queries/time_slices.hpp"
#include "wire/methods.hpp"

namespace blomers::service {

/// What is in the journal is read on other threads, and what is in memory is read in time slices.
class JobQueries {
 public:
  JobQueries(wire::Methods& methods, wire::EventLoop& loop, const Clock& clock, const PersistentQueue& jobs,
             Planning& planning, TaskExecution& execution);

  /// Before any method is called.
  void set_remote_jobs(RemoteJobs& jobs);
  const JobSummaries& summaries() const { return summaries_; }
  /// For a read of about this many rows. Large reads wait for each other, and small ones only for small ones.
  DatabaseReader& reader_for(std::int64_t rows) { return rows <= 2000 ? small_reads_ : large_reads_; }

 private:
  struct ListedJob;
  struct UnfinishedPage;

  void list(const wire::Call& call);
  UnfinishedPage unfinished_jobs(const std::string& user, queue::JobId after, int limit,
                                 bool is_counted) const;
  void get(const wire::Call& call);
  void wait(const wire::Call& call);
  void list_past(const wire::Call& call);
  /// Answers with `rest` and the list "jobs", which has `entry(i)` for each index unless that is empty.
  void reply_with_jobs(const wire::Call& call, std::size_t count,
                       std::function<std::string(std::size_t)> entry, Json rest);
  // These are in job_status.cpp.
  void status(const wire::Call& call);
  void describe_on_loop(ListedJob& job) const;

  wire::EventLoop& loop_;
  const Clock& clock_;
  const PersistentQueue& jobs_;
  Planning& planning_;
  TaskExecution& execution_;
  RemoteJobs* remote_jobs_ = nullptr;
  JobSummaries summaries_;
  TimeSlices slices_;
  DatabaseReader small_reads_;
  DatabaseReader large_reads_;
};

}  // namespace blomers::service
