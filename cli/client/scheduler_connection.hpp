// A connection to the user's scheduler or, if there is none, to a private one on this machine.
#pragma once

#include <functional>
#include <optional>

#include "cli/client/session.hpp"
#include "cli/standalone/private_scheduler.hpp"

namespace blomers::cli {

class SchedulerConnection {
 public:
  static SchedulerConnection configured(Session& session) { return {session, std::nullopt}; }
  static SchedulerConnection to_private(Session& session, dispatch::PrivateScheduler scheduler) {
    return {session, std::move(scheduler)};
  }
  /// Throws an Error if there is no scheduler, and no job of this name was run here.
  static SchedulerConnection for_job(Session& session, const std::string& name);

  /// Likewise, but then tries the default address.
  static SchedulerConnection for_job_or_default(Session& session, const std::string& name);

  wire::Client& scheduler() { return client_ ? *client_ : session_.scheduler(); }
  /// A private scheduler ends with the process that has it. If that is another, and `work` fails, we take
  /// the scheduler over and call `work` again.
  void with_takeover(const std::function<void()>& work);
  /// With takeover, so the method must be safe to repeat.
  Json call(std::string_view method, const Json& params);
  wire::Target target() const {
    return private_scheduler_ ? wire::Target{private_scheduler_->socket()} : session_.target();
  }
  /// Null unless the scheduler is a private one.
  const dispatch::PrivateScheduler* private_scheduler() const {
    return private_scheduler_ ? &*private_scheduler_ : nullptr;
  }
  /// Whether nothing will run unless this process runs it.
  bool depends_on_us() const { return private_scheduler_ && private_scheduler_->ours(); }

  /// As jobs.list gives it.
  Json job(const Json& name_or_id);
  /// The same, with its attempts after the one given. `filter` has further params of jobs.get, which another
  /// site or an older scheduler ignores.
  Json attempts(std::int64_t job, std::int64_t after, const Json& filter);
  /// With a `task`, the other tasks may be left out. Empty if it cannot be read.
  Json definition(std::int64_t job, const std::string& task = "");

  /// Looks every name up before any job is changed, so that one wrong name changes nothing.
  std::vector<std::int64_t> ids_of(const std::vector<std::string>& names);

  /// What means this job on a command line, whatever jobs come later.
  std::string id_argument(std::int64_t id) const;

  /// The user's unfinished jobs, as jobs.list gives them.
  Json own_queued_jobs();

 private:
  SchedulerConnection(Session& session, std::optional<dispatch::PrivateScheduler> private_scheduler);
  void connect_private();

  Session& session_;
  std::optional<dispatch::PrivateScheduler> private_scheduler_;
  std::unique_ptr<wire::Client> client_;
};

}  // namespace blomers::cli
