#include "scheduler/federation/absentees.hpp"

#include <fmt/core.h>

#include "core/json.hpp"
#include "core/text.hpp"
#include "planner/explain/explanation.hpp"
#include "scheduler/federation/guest_report.hpp"

namespace blomers::service {
namespace {

constexpr Seconds host_timeout{5};

std::string whereabouts(const db::JobRow& row, const community::Agreement& agreement) {
  const std::string site = in_quotes(agreement.partner.name);
  if (row.end && !is_over(agreement.stage))
    return fmt::format("it is cancelled, but the site {} has not confirmed that yet", site);
  if (row.end) return fmt::format("it went to the site {}, and ended there as {}", site, row.end->outcome);
  if (agreement.stage == community::Stage::proposed)
    return fmt::format("it is proposed to the site {}, and is held back here until that site answers", site);
  return fmt::format("it is delegated to the site {}, which promised its end by {}", site,
                     format_local_time(agreement.promised_end));
}

}  // namespace

std::vector<queue::JobId> Absentees::jobs_away() const {
  std::vector<queue::JobId> ids;
  for (const community::Agreement* agreement : site_->delegations().open()) {
    if (!agreement->recalled) ids.push_back(agreement->job);
  }
  return ids;
}

void Absentees::describe(const db::JobRow& row, Json& summary) const {
  const std::optional<community::Agreement> agreement = hosting_of(row);
  if (!agreement) return;
  summary["site"] = agreement->partner.name;
  if (row.end) return;
  const GuestReport report = GuestReport::parse(agreement->report);
  summary.erase("ended");
  summary.update({{"state", "delegated"},
                  {"running", report.running},
                  {"done", report.done},
                  {"failed", report.failed},
                  {"skipped", report.skipped}});
  if (agreement->stage == community::Stage::proposed) return;
  const Timestamp end = report.expected_end.value_or(agreement->promised_end);
  summary.update({{"promised_end", unix_seconds(agreement->promised_end)},
                  {"expected_end", unix_seconds(end)},
                  {"late", row.deadline && end > *row.deadline}});
  if (!report.pass.empty()) summary["attended"] = escorts_.attend(row.id);
}

void Absentees::require_ours_alone(const db::JobRow& row) const {
  const std::optional<community::Agreement> agreement = registry_.latest_of(row.id);
  if (!agreement) return;
  const std::string name = in_quotes(row.name);
  if (agreement->side == community::Agreement::Side::host)
    throw InputError(fmt::format("the job {} is a guest from {}; here it can only be cancelled", name,
                                 in_quotes(agreement->partner.name)));
  if (!is_over(agreement->stage))
    throw InputError(fmt::format("the job {} cannot be changed: {}", name, whereabouts(row, *agreement)));
}

void Absentees::recall(queue::JobId id) {
  if (site_->delegations().find(id) != nullptr && !site_.act().delegations().recall(id))
    throw wire::RpcError(wire::Fault::unavailable, "the journal cannot be written; nothing was changed");
}

void Absentees::get(const wire::Call& call, const db::JobRow& row, const Json& summary, bool as_owner) {
  ask_host(hosting_of(row).value(), "jobs.get", call, as_owner,
           [call, job = summary](Json& abroad, const std::optional<wire::RpcError>& error) mutable {
             for (const char* key : {"attempts", "runs"})
               job[key] = member(abroad, key).is_array() ? member(abroad, key) : Json::array();
             if (error) job["site_error"] = error->what();
             call.reply(job);
           });
}

void Absentees::explain(const wire::Call& call, const db::JobRow& row) {
  const community::Agreement agreement = hosting_of(row).value();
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

std::optional<community::Agreement> Absentees::hosting_of(const db::JobRow& row) const {
  if (at_.book.queue().find(row.id) != nullptr) return std::nullopt;
  if (const community::Agreement* open = site_->delegations().find(row.id)) return *open;
  std::optional<community::Agreement> last = registry_.latest_of(row.id);
  const bool ended_abroad =
      last && last->side == community::Agreement::Side::home && last->stage > community::Stage::returned;
  return ended_abroad && at_.book.journal().runs(row.id).empty() ? last
                                                                 : std::nullopt;  // else it was retried here
}

void Absentees::ask_host(const community::Agreement& agreement, const char* method, const wire::Call& call,
                         bool as_owner, wire::OnAnswer on_answer) {
  couriers_.ask(agreement.partner, "sites.guest",
                {{"agreement", agreement.proposal.agreement},
                 {"method", method},
                 {"params", call.params()},
                 {"as_owner", as_owner}},
                host_timeout, std::move(on_answer));
}

}  // namespace blomers::service
