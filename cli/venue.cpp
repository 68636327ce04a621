#include "cli/venue.hpp"

#include "core/json.hpp"
#include "core/text.hpp"

namespace blomers::cli {

Venue::Venue(Session& session, std::optional<dispatch::PrivateScheduler> alone)
    : session_(session), alone_(std::move(alone)) {
  if (alone_) client_ = std::make_unique<wire::Client>(target());
  scheduler();  // its absence is told before anything else is tried
}

Venue Venue::for_submission(Session& session, const std::string& digest) {
  if (session.has_scheduler()) return standing(session);
  return {session, dispatch::PrivateScheduler::for_submission(digest)};
}

Venue Venue::for_job(Session& session, const std::string& name) {
  if (session.has_scheduler()) return standing(session);
  std::optional<dispatch::PrivateScheduler> alone = dispatch::PrivateScheduler::for_job(name);
  if (!alone)
    throw Error("no job named " + in_quotes(name) +
                " was run on this machine, and no scheduler is set up; name one with --server");
  return {session, std::move(alone)};
}

Json Venue::own_queued_jobs() {
  const std::string user = scheduler().call("auth").value("user", "");
  if (user.empty()) throw Error("the scheduler does not know who you are; use its socket or a token");
  return scheduler().call("jobs.list", {{"user", user}, {"finished", 0}}).at("jobs");
}

Json Venue::job(const Json& name_or_id, std::int64_t attempts_after) {
  return scheduler().call("jobs.get", {{"job", name_or_id}, {"only_attempts_after", attempts_after}});
}

}  // namespace blomers::cli
