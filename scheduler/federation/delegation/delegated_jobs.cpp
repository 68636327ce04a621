#include "scheduler/federation/delegation/delegated_jobs.hpp"

#include <fmt/core.h>

#include "core/json.hpp"
#include "core/text.hpp"
#include "planner/explain/explanation.hpp"
#include "scheduler/federation/delegation/hosted_job_report.hpp"

namespace blomers::federation {
namespace {

constexpr Seconds host_timeout{5};

std::string describe_delegation(const db::JobRow& row, const Agreement& agreement) {
  const std::string site = in_quotes(agreement.partner.name);
  if (row.end && !is_over(agreement.stage))
    return fmt::format("it is cancelled, but the site {} has not confirmed that yet", site);
  if (row.end) return fmt::format("it went to the site {}, and ended there as {}", site, row.end->outcome);
  if (agreement.stage == Stage::proposed)
    return fmt::format("it is proposed to the site {}, and is held back here until that site answers", site);
  return fmt::format("it is delegated to the site {}, which promised its end by {}", site,
                     format_local_time(agreement.promised_end));
}

}  // namespace

std::vector<JobId> DelegatedJobs::delegated_jobs() const {
  std::vector<JobId> ids;
  for (const Agreement* agreement : site_->delegations().open()) {
    if (!agreement->recalled) ids.push_back(agreement->job);
  }
  return ids;
}

void DelegatedJobs::describe(const db::JobRow& row, Json& summary) const {
  const std::optional<Agreement> agreement = delegation_of(row);
  if (!agreement) return;
  summary["site"] = agreement->partner.name;
  if (row.end) return;
  const HostedJobReport report = HostedJobReport::parse(agreement->report);
  summary.erase("ended");
  summary.update({{"state", "delegated"},
                  {"running", report.running},
                  {"done", report.done},
                  {"failed", report.failed},
                  {"skipped", report.skipped}});
  if (agreement->stage == Stage::proposed) return;
  const Timestamp end = report.expected_end.value_or(agreement->promised_end);
  summary.update({{"promised_end", unix_seconds(agreement->promised_end)},
                  {"expected_end", unix_seconds(end)},
                  {"late", row.deadline && end > *row.deadline}});
  if (!report.estimated) summary["basis"] = "none";
  if (!report.token.empty()) summary["attended"] = routes_.has_dispatcher(row.id);
}

void DelegatedJobs::require_local(const db::JobRow& row) const {
  const std::optional<Agreement> agreement = agreements_.latest_of(row.id);
  if (!agreement) return;
  const std::string name = in_quotes(row.name);
  if (agreement->side == Agreement::Side::host)
    throw InputError(fmt::format("the job {} is hosted here for the site {}; here it can only be cancelled",
                                 name, in_quotes(agreement->partner.name)));
  if (!is_over(agreement->stage))
    throw InputError(
        fmt::format("the job {} cannot be changed: {}", name, describe_delegation(row, *agreement)));
}

void DelegatedJobs::recall(JobId id) {
  if (site_->delegations().find(id) != nullptr && !site_.act().delegations().recall(id))
    throw wire::RpcError(wire::Fault::unavailable, "the journal cannot be written; nothing was changed");
}

void DelegatedJobs::get(const wire::Call& call, const db::JobRow& row, const Json& summary, bool as_owner) {
  ask_host(delegation_of(row).value(), "jobs.get", call, as_owner,
           [call, job = summary](Json& remote, const std::optional<wire::RpcError>& error) mutable {
             for (const char* key : {"attempts", "runs"})
               job[key] = member(remote, key).is_array() ? member(remote, key) : Json::array();
             if (error) job["site_error"] = error->what();
             call.reply(job);
           });
}

void DelegatedJobs::explain(const wire::Call& call, const db::JobRow& row) {
  const Agreement agreement = delegation_of(row).value();
  explain::Explanation ours{.job = row.name,
                            .task = optional_member<std::string>(call.params(), "task").value_or(""),
                            .state = row.end ? row.end->outcome : "delegated",
                            .summary = describe_delegation(row, agreement)};
  ask_host(agreement, "jobs.explain", call, false,
           [call, ours](Json& remote, const std::optional<wire::RpcError>& error) mutable {
             call.attempt([&] {
               if (error && error->fault() == wire::Fault::invalid_params) throw InputError(error->what());
               const explain::Explanation theirs =
                   error ? explain::Explanation{} : explain::explanation_from_json(remote);
               ours.findings = theirs.findings;
               ours.findings.insert(
                   ours.findings.begin(),
                   {.kind = "site",
                    .text = error ? std::string("that site gave no details:  ") + error->what()
                                  : "there: " + theirs.summary});
               call.reply(explain::to_json(ours));
             });
           });
}

std::optional<Agreement> DelegatedJobs::delegation_of(const db::JobRow& row) const {
  if (scheduler_.status(row.id)) return std::nullopt;
  if (const Agreement* open = site_->delegations().find(row.id)) return *open;
  if (!row.has_agreements) return std::nullopt;
  std::optional<Agreement> last = agreements_.latest_of(row.id);
  const bool ended_at_host = last && last->side == Agreement::Side::home && last->stage > Stage::returned;
  // A job that has also run here was retried after it came back.
  return ended_at_host && scheduler_.journal().runs(row.id).empty() ? last : std::nullopt;
}

void DelegatedJobs::ask_host(const Agreement& agreement, const char* method, const wire::Call& call,
                             bool as_owner, wire::OnAnswer on_answer) {
  Json params = call.params();
  if (std::string_view(method) == "jobs.get") {  // a site of release 0.1.0 refuses the filters
    for (const char* filter : {"task", "failed", "limit", "latest", "definition"}) params.erase(filter);
  }
  outbound_.ask(agreement.partner, "sites.guest",
                {{"agreement", agreement.proposal.agreement},
                 {"method", method},
                 {"params", std::move(params)},
                 {"as_owner", as_owner}},
                host_timeout, std::move(on_answer));
}

}  // namespace blomers::federation
