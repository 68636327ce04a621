// Announces the start, end or failure of the jobs that ask for it.
#pragma once

#include <set>

#include "db/journal/announcement_store.hpp"
#include "scheduler/alerts/rules/job_message.hpp"
#include "scheduler/queue/persistent_queue.hpp"

namespace blomers::service {

/// An announcement is on disk from its job's submission until it has been sent, so a restart loses none. One
/// that was being sent may come twice.
class Announcer {
 public:
  Announcer(wire::Executor& executor, db::Database& database, GroupCommit& commits, PersistentQueue& jobs);

  void configure(alerts::AnnouncementSettings settings, std::string site);
  /// Whatever calls `over` must be destroyed before this is.
  void set_sender(alerts::MessageSender sender);
  /// Throws an InputError if the job names a recipient that the site does not allow.
  void check(const model::Job& job) const;

 private:
  void send_due();
  bool send(const db::AnnouncementRow& row, const db::JobRow& job);
  void finish(std::int64_t id);

  wire::Executor& executor_;
  db::AnnouncementStore store_;
  GroupCommit& commits_;
  const PersistentQueue& jobs_;
  alerts::AnnouncementSettings settings_;
  std::string site_;
  alerts::MessageSender sender_;
  std::set<std::int64_t> under_way_;
  std::unique_ptr<wire::Executor::Timer> timer_;
};

}  // namespace blomers::service
