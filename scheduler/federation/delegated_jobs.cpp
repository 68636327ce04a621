#include "scheduler/federation/delegated_jobs.hpp"

#include <fmt/core.h>

#include "core/json.hpp"
#include "core/text.hpp"
#include "planner/explain/explanation.hpp"
#include "scheduler/federation/hosted_job_report.hpp"

namespace blomers::service {
namespace {

constexpr Seconds host_timeout{5};

std::string whereabouts(const db::JobRow& row, const federation::Agreement& agreement) {
  const std::string site = in_quotes(agreement.partner.name);
  if (row.end && !is_over(agreement.stage))
    return fmt::format("it is cancelled, but the site {} has not confirmed that yet", site);
  if (row.end) return fmt::format("it went to the site {}, and ended there as {}", site, row.end->outcome);
  if (agreement.stage == federation::Stage::proposed)
    return fmt::format("it is proposed to the site {}, and is held back here until that site answers", site);
  return fmt::format("it is delegated to the site {}, which promised its end by {}", site,
                     format_local_time(agreement.promised_end));
}

}  // namespace

std::vector<queue::JobId> DelegatedJobs::jobs_away() const {
  std::vector<queue::JobId> ids;
  for (const federation::Agreement* agreement : site_->delegations().open()) {
    if (!agreement->recalled) ids.push_back(agreement->job);
  }
  return ids;
}

void DelegatedJobs::describe(const db::JobRow& row, Json& summary) const {
  const std::optional<federation::Agreement> agreement = hosting_of(row);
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
  if (agreement->stage == federation::Stage::proposed) return;
  const Timestamp end = report.expected_end.value_or(agreement->promised_end);
  summary.update({{"promised_end", unix_seconds(agreement->promised_end)},
                  {"expected_end", unix_seconds(end)},
                  {"late", row.deadline && end > *row.deadline}});
  if (!report.pass.empty()) summary["attended"] = routes_.attend(row.id);
}

void DelegatedJobs::require_ours_alone(const db::JobRow& row) const {
  const std::optional<federation::Agreement> agreement = agreements_.latest_of(row.id);
  if (!agreement) return;
  const std::string name = in_quotes(row.name);
  if (agreement->side == federation::Agreement::Side::host)
    throw InputError(fmt::format("the job {} is a guest from {}; here it can only be cancelled", name,
                                 in_quotes(agreement->partner.name)));
  if (!is_over(agreement->stage))
    throw InputError(fmt::format("the job {} cannot be changed: {}", name, whereabouts(row, *agreement)));
}

void DelegatedJobs::recall(queue::JobId id) {
  if (site_->delegations().find(id) != nullptr && !site_.act().delegations().recall(id))
    throw wire::RpcError(wire::Fault::unavailable, "the journal cannot be written; nothing was changed");
}

void DelegatedJobs::get(const wire::Call& call, const db::JobRow& row, const Json& summary, bool as_owner) {
  ask_host(hosting_of(row).value(), "jobs.get", call, as_owner,
           [call, job = summary](Json& abroad, const std::optional<wire::RpcError>& error) mutable {
             for (const char* key : {"attempts", "runs"})
               job[key] = member(abroad, key).is_array() ? member(abroad, key) : Json::array();
             if (error) job["site_error"] = error->what();
             call.reply(job);
           });
}

void DelegatedJobs::explain(const wire::Call& call, const db::JobRow& row) {
  const federation::Agreement agreement = hosting_of(row).value();
  explain::Explanation ours{.job = row.name,
                            .task = optional_member<std::string>(call.params(), "task").value_or(""),
                            .state = row.end ? row.end->outcome : "delegated",
                            .summary = whereabouts(row, agreement)};
  ask_host(agreement, "jobs.explain", call, false,
           [call, ours](Json& abroad, const std::optional<wire::RpcError>& error) mutable {
             call.attempt([&] {
               if (error && error->fault() == wire::Fault::invalid_params) throw InputError(error->what());
               const explain::Explanation theirs =
                   error ? explain::Explanation{} : explain::explanation_from_json(abroad);
               ours.findings = theirs.findings;
               ours.findings.insert(ours.findings.begin(),
                                    {.kind = "site",
                                     .text = error ? std::string("that site says no more: ") + error->what()
                                                   : "there: " + theirs.summary});
               call.reply(explain::to_json(ours));
             });
           });
}

std::optional<federation::Agreement> DelegatedJobs::hosting_of(const db::JobRow& row) const {
  if (at_.jobs.queue().find(row.id) != nullptr) return std::nullopt;
  if (const federation::Agreement* open = site_->delegations().find(row.id)) return *open;
  std::optional<federation::Agreement> last = agreements_.latest_of(row.id);
  const bool ended_abroad =
      last && last->side == federation::Agreement::Side::home && last->stage > federation::Stage::returned;
  return ended_abroad && at_.jobs.journal().runs(row.id).empty() ? last
                                                                 : std::nullopt;  // else it was retried here
}

void DelegatedJobs::ask_host(const federation::Agreement& agreement, const char* method,
                             const wire::Call& call, bool as_owner, wire::OnAnswer on_answer) {
  outbound_.ask(agreement.partner, "sites.guest",
                {{"agreement", agreement.proposal.agreement},
                 {"method", method},
                 {"params", call.params()},
                 {"as_owner", as_owner}},
                host_timeout, std::move(on_answer));
}

}  // namespace blomers::service
