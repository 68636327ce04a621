#include "scheduler/federation/hosted_job_methods.hpp"

#include <fmt/core.h>

#include "core/json.hpp"
#include "core/text.hpp"

namespace blomers::service {
namespace {

/// Has one of the scheduler's own methods answer `call`, with other params and for another caller.
void pass_on(const wire::Methods& methods, const wire::Call& call, const std::string& method, Json params,
             const wire::Caller& caller) {
  Json request{{"jsonrpc", "2.0"}, {"id", 1}, {"method", method}, {"params", std::move(params)}};
  methods.answer(std::move(request), caller, call.connection(), [call](const std::string& text) {
    const Json response = parse_json(text);
    const Json& error = member(response, "error");
    if (error.is_null()) return call.reply(member(response, "result"));
    call.fail(static_cast<wire::Fault>(error.at("code").get<int>()), error.at("message").get<std::string>());
  });
}

}  // namespace

HostedJobMethods::HostedJobMethods(const SchedulerParts& parts, InboundLinks& border, LiveSite& site,
                                   const AgreementStore& registry, std::string secret)
    : at_(parts), site_(site), agreements_(registry), secret_(std::move(secret)) {
  border.add("sites.door", "",
             [this](const federation::Contact&, const wire::Call& call) { show_door(call); });
  border.add("sites.guest", "agreement method params as_owner",
             std::bind_front(&HostedJobMethods::answer_home, this));
  at_.methods.add("sites.visit", wire::Role::unprivileged, "pass",
                  std::bind_front(&HostedJobMethods::let_in, this));

  // These two are all that a pass allows.
  guest_methods_.add("dispatch.attach", wire::Role::submitter, "name claimant host spool",
                     [this](const wire::Call& call) {
                       Json params = call.params();
                       params["jobs"] = Json::array({dispatchers_.at(call.connection().get())});
                       pass_on(at_.methods, call, "dispatch.attach", std::move(params), call.caller());
                     });
  guest_methods_.add("dispatch.report", wire::Role::submitter, "reports", [this](const wire::Call& call) {
    pass_on(at_.methods, call, "dispatch.report", call.params(), call.caller());
  });
}

void HostedJobMethods::show_door(const wire::Call& call) const {
  for (const nodes::NodeSnapshot& node : at_.pool.snapshot()->nodes) {
    const nodes::LiveNode* live = at_.pool.registry().find(node.name);
    if (live != nullptr && node.unavailable.empty())
      return call.reply(
          {{"engine", engine_}, {"node", node.name}, {"node_is_here", nodes::has_loopback_agent(*live)}});
  }
  call.fail(wire::Fault::unavailable, "it has no node that takes work");
}

void HostedJobMethods::let_in(const wire::Call& call) {
  const auto pass = required_member<std::string>(call.params(), "pass");
  const queue::JobId id =
      parse_number<queue::JobId>(std::string_view(pass).substr(0, pass.find('-'))).value_or(0);
  // Hashes are compared, so that the time taken says nothing of the pass.
  const std::optional<db::JobRow> row =
      tls::sha256(pass) == tls::sha256(pass_for(id)) ? at_.jobs.journal().find(id) : std::nullopt;
  if (!row) throw wire::RpcError(wire::Fault::forbidden, "that is no pass of a guest here");
  const std::shared_ptr<wire::Connection> connection = call.connection();
  dispatchers_[connection.get()] = id;
  connection->on_close([this, key = connection.get()](const std::string&) { dispatchers_.erase(key); });
  connection->set_options(std::make_shared<const wire::ConnectionOptions>(
      wire::ConnectionOptions{&guest_methods_, [user = row->user](const wire::Credentials&) {
                                return wire::Caller{user, wire::Role::submitter};
                              }}));
  call.reply(Json::object());
}

void HostedJobMethods::answer_home(const federation::Contact& from, const wire::Call& call) const {
  const auto method = required_member<std::string>(call.params(), "method");
  if (method != "jobs.get" && method != "jobs.explain") refuse_member("method", "jobs.get or jobs.explain");
  const auto serial = required_member<federation::Serial>(call.params(), "agreement");
  const std::optional<db::JobRow> row = at_.jobs.journal().find(agreements_.guest_under(from.id, serial));
  if (!row) throw wire::RpcError(wire::Fault::not_found, "it has no record of the job");
  Json params = member(call.params(), "params");
  if (!params.is_object()) refuse_member("params", "an object");
  params["job"] = row->id;
  const bool as_owner = required_member<bool>(call.params(), "as_owner");
  pass_on(at_.methods, call, method, std::move(params), {as_owner ? row->user : "", wire::Role::reader});
}

void HostedJobMethods::review(bool may_return) {
  std::vector<federation::Agreement> guests;
  for (const federation::Agreement* guest : site_->guests().present())
    guests.push_back({.job = guest->job, .promised_end = guest->promised_end});
  for (const federation::Agreement& guest : guests) review(guest, may_return);
}

void HostedJobMethods::review(const federation::Agreement& agreement, bool may_return) {
  using federation::Stage;
  HostedJobReport report{.engine = engine_};
  Stage stage = Stage::accepted;
  if (const queue::QueuedJob* job = at_.jobs.queue().find(agreement.job)) {
    report = {job->has_commands() ? pass_for(job->id()) : "",
              engine_,
              job->running(),
              job->done(),
              job->failed(),
              job->skipped()};
    const queue::Schedule& schedule = *at_.planning.schedule();
    const model::PlannedJob* planned = schedule.planned(job->id());
    if (planned != nullptr && planned->end)
      report.expected_end = schedule.plan.origin + Seconds{*planned->end};
    const bool too_late =
        planned != nullptr && report.expected_end.value_or(Timestamp::max()) > agreement.promised_end;
    if (may_return && !job->has_started() && (too_late || job->held())) stage = Stage::returned;
  } else {
    const db::JobEnd end = at_.jobs.journal()
                               .find(agreement.job)
                               .value_or(db::JobRow{})
                               .end.value_or(db::JobEnd{.outcome = "failed"});
    report = {pass_for(agreement.job), engine_, 0, end.done, end.failed, end.skipped};
    stage = federation::parse_stage(end.outcome);
  }
  site_.act().guests().report(agreement.job, stage, report.to_text());
}

std::string HostedJobMethods::pass_for(queue::JobId guest) const {
  return fmt::format("{}-{}", guest, tls::sha256(tls::sha256(fmt::format("{}\npass {}", secret_, guest))));
}

}  // namespace blomers::service
