#include "scheduler/federation/delegation/hosted_job_methods.hpp"

#include <fmt/core.h>

#include "core/json.hpp"
#include "core/text.hpp"
#include "wire/forwarding.hpp"

namespace blomers::federation {

HostedJobMethods::HostedJobMethods(wire::Methods& methods, const SchedulerFacade& scheduler,
                                   InboundLinks& inbound, LiveSite& site, const AgreementStore& agreements,
                                   std::string secret)
    : methods_(methods),
      scheduler_(scheduler),
      site_(site),
      agreements_(agreements),
      secret_(std::move(secret)) {
  inbound.add("sites.door", "", [this](const Contact&, const wire::Call& call) { describe_access(call); });
  inbound.add("sites.guest", "agreement method params as_owner",
              std::bind_front(&HostedJobMethods::answer_home, this));
  methods.add("sites.visit", wire::Role::unprivileged, "pass",
              std::bind_front(&HostedJobMethods::admit_dispatcher, this));

  // These are all that an access token allows.
  dispatcher_methods_.add("dispatch.attach", wire::Role::submitter, "name claimant host spool leases",
                          [this](const wire::Call& call) {
                            Json params = call.params();
                            params["jobs"] = Json::array({dispatchers_.at(call.connection().get())});
                            wire::forward_call(methods_, call, "dispatch.attach", std::move(params),
                                               call.caller());
                          });
  for (const char* method : {"dispatch.report", "dispatch.renew", "dispatch.claim"}) {
    dispatcher_methods_.add(method, wire::Role::submitter, "*", [this, method](const wire::Call& call) {
      forward_call(methods_, call, method, call.params().is_null() ? Json::object() : call.params(),
                   call.caller());
    });
  }
}

void HostedJobMethods::describe_access(const wire::Call& call) const {
  const std::optional<AvailableNode> node = scheduler_.any_available_node();
  if (!node) return call.fail(wire::Fault::unavailable, "it has no node that takes work");
  call.reply({{"engine", engine_}, {"node", node->name}, {"node_is_here", node->is_local}});
}

void HostedJobMethods::admit_dispatcher(const wire::Call& call) {
  const auto token = required_member<std::string>(call.params(), "pass");
  const JobId id = parse_number<JobId>(std::string_view(token).substr(0, token.find('-'))).value_or(0);
  // Comparing hashes prevents a timing attack.
  const std::optional<db::JobRow> row =
      tls::sha256(token) == tls::sha256(token_for(id)) ? scheduler_.journal().find(id) : std::nullopt;
  if (!row) throw wire::RpcError(wire::Fault::forbidden, "that is not the access token of a job hosted here");
  const std::shared_ptr<wire::Connection> connection = call.connection();
  dispatchers_[connection.get()] = id;
  connection->on_close([this, key = connection.get()](const std::string&) { dispatchers_.erase(key); });
  connection->set_options(std::make_shared<const wire::ConnectionOptions>(
      wire::ConnectionOptions{&dispatcher_methods_, [user = row->user](const wire::Credentials&) {
                                return wire::Caller{user, wire::Role::submitter};
                              }}));
  call.reply(Json::object());
}

void HostedJobMethods::answer_home(const Contact& from, const wire::Call& call) const {
  const auto method = required_member<std::string>(call.params(), "method");
  if (method != "jobs.get" && method != "jobs.explain") refuse_member("method", "jobs.get or jobs.explain");
  const auto serial = required_member<Serial>(call.params(), "agreement");
  const std::optional<db::JobRow> row = scheduler_.journal().find(agreements_.hosted_job(from.id, serial));
  if (!row) throw wire::RpcError(wire::Fault::not_found, "it has no record of the job");
  Json params = member(call.params(), "params");
  if (!params.is_object()) refuse_member("params", "an object");
  params["job"] = row->id;
  const bool as_owner = required_member<bool>(call.params(), "as_owner");
  forward_call(methods_, call, method, std::move(params), {as_owner ? row->user : "", wire::Role::reader});
}

void HostedJobMethods::review(bool may_return) {
  // Copied, since a review may end an agreement.
  std::map<JobId, Timestamp> promised_ends;
  for (const Agreement* hosted : site_->hosted_jobs().present())
    promised_ends[hosted->job] = hosted->promised_end;
  for (const auto& [id, promised_end] : promised_ends) review(id, promised_end, may_return);
}

void HostedJobMethods::review(JobId id, Timestamp promised_end, bool may_return) {
  HostedJobReport report;
  Stage stage = Stage::accepted;
  if (const std::optional<JobStatus> job = scheduler_.status(id)) {
    const queue::QueuedJob& queued = job->queued;
    const std::string token = queued.has_commands() ? token_for(id) : "";
    report = {token,           engine_,          queued.running(),  queued.done(),
              queued.failed(), queued.skipped(), job->expected_end, job->estimated};
    const bool too_late = job->planned && job->expected_end.value_or(Timestamp::max()) > promised_end;
    if (may_return && !queued.has_started() && (too_late || queued.held())) stage = Stage::returned;
  } else {
    const db::JobEnd end =
        scheduler_.journal().find(id).value_or(db::JobRow{}).end.value_or(db::JobEnd{.outcome = "failed"});
    report = {token_for(id), engine_, 0, end.done, end.failed, end.skipped};
    stage = parse_stage(end.outcome);
  }
  site_.act().hosted_jobs().report(id, stage, report.to_text());
}

std::string HostedJobMethods::token_for(JobId job) const {
  return fmt::format("{}-{}", job, tls::sha256(tls::sha256(fmt::format("{}\npass {}", secret_, job))));
}

}  // namespace blomers::federation
