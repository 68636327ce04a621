#include "cli/client/scheduler_connection.hpp"

#include <thread>

#include "cli/client/requests.hpp"
#include "core/json.hpp"
#include "core/text.hpp"

namespace blomers::cli {

SchedulerConnection::SchedulerConnection(Session& session,
                                         std::optional<dispatch::PrivateScheduler> private_scheduler)
    : session_(session), private_scheduler_(std::move(private_scheduler)) {
  if (private_scheduler_) connect_private();
  scheduler();  // a missing scheduler is reported before anything else is tried
}

void SchedulerConnection::connect_private() {
  // Its other process may be starting or ending, and so hold the folder without listening.
  constexpr int patience = 100;
  for (int tries = 1;; ++tries) {
    try {
      private_scheduler_->start_if_free();
      client_ = std::make_unique<wire::Client>(target());
      return;
    } catch (const Error&) {
      if (private_scheduler_->ours() || tries == patience) throw;
      std::this_thread::sleep_for(Seconds{0.05});
    }
  }
}

void SchedulerConnection::with_takeover(const std::function<void()>& work) {
  constexpr int most_handovers = 8;
  for (int handovers = 0;; ++handovers) {
    try {
      return work();
    } catch (const Error& error) {
      const auto* const answer = dynamic_cast<const wire::RpcError*>(&error);
      const bool refused = answer != nullptr ? answer->fault() != wire::Fault::unavailable
                                             : dynamic_cast<const InputError*>(&error) != nullptr;
      if (refused || !private_scheduler_ || private_scheduler_->ours() || handovers == most_handovers) throw;
    }
    connect_private();
  }
}

Json SchedulerConnection::call(std::string_view method, const Json& params) {
  Json result;
  with_takeover([&] { result = call_in_parts(scheduler(), method, params, wire::default_call_timeout); });
  return result;
}

SchedulerConnection SchedulerConnection::for_job(Session& session, const std::string& name) {
  if (session.has_scheduler()) return configured(session);
  std::optional<dispatch::PrivateScheduler> private_scheduler = dispatch::PrivateScheduler::for_job(name);
  if (!private_scheduler)
    throw Error("no job named " + in_quotes(name) +
                " was run on this machine, and no scheduler is set up; name one with --server");
  return {session, std::move(private_scheduler)};
}

SchedulerConnection SchedulerConnection::for_job_or_default(Session& session, const std::string& name) {
  if (session.has_scheduler()) return configured(session);
  return {session, dispatch::PrivateScheduler::for_job(name)};
}

std::vector<std::int64_t> SchedulerConnection::ids_of(const std::vector<std::string>& names) {
  std::vector<std::int64_t> ids;
  ids.reserve(names.size());
  for (const std::string& name : names) ids.push_back(job(name).at("id"));
  return ids;
}

std::string SchedulerConnection::id_argument(std::int64_t id) const {
  return private_scheduler_ ? private_scheduler_->full_id(id) : std::to_string(id);
}

Json SchedulerConnection::own_queued_jobs() {
  const std::string user = scheduler().call("auth").value("user", "");
  if (user.empty()) throw Error("the scheduler does not know who you are; use its socket or a token");
  return scheduler().call("jobs.list", {{"user", user}, {"finished", 0}}).at("jobs");
}

Json SchedulerConnection::job(const Json& name_or_id) {
  const std::optional<std::int64_t> id = private_scheduler_ && name_or_id.is_string()
                                             ? private_scheduler_->id_in(name_or_id.get<std::string>())
                                             : std::nullopt;
  return call("jobs.get", {{"job", id ? Json(*id) : name_or_id}, {"only_attempts_after", INT64_MAX}});
}

Json SchedulerConnection::attempts(std::int64_t job, std::int64_t after, const Json& filter) {
  return with_hints({{"job", job}, {"only_attempts_after", after}}, filter,
                    [this](const Json& params) { return call("jobs.get", params); });
}

Json SchedulerConnection::definition(std::int64_t job, const std::string& task) {
  const Json hints{{"only_attempts_after", INT64_MAX}, {"definition", true}, {"task", task}};
  return with_hints({{"job", job}}, hints, [this](const Json& params) { return call("jobs.get", params); })
      .value("definition", Json::object());
}

}  // namespace blomers::cli
