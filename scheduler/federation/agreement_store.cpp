#include "scheduler/federation/agreement_store.hpp"

#include "core/json.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "scheduler/federation/hosted_job_report.hpp"
#include "scheduler/federation/negotiation/message_json.hpp"
#include "scheduler/federation/shape.hpp"

namespace blomers::service {
namespace {

using federation::Agreement;
using federation::Stage;

bool is_at_home(const Agreement& agreement) {
  return agreement.side == Agreement::Side::home;
}

std::string key_of(Agreement::Side side, const federation::SiteId& partner, federation::Serial serial) {
  return fmt::format("{} {} {}", side == Agreement::Side::home ? "to" : "from", partner, serial);
}

bool is_news(const Agreement& agreement) {
  return agreement.job != 0 && !agreement.settled;
}

std::string news_of(const Agreement& agreement) {
  return fmt::format("job {} {} {}: {}", agreement.job, is_at_home(agreement) ? "to" : "from",
                     in_quotes(agreement.partner.name),
                     agreement.recalled && !is_over(agreement.stage) ? "recalled" : name_of(agreement.stage));
}

/// Nothing while it is open.
std::optional<Timestamp> needed_until(const Agreement& agreement) {
  constexpr Seconds clock_slack{86400};
  if (!is_over(agreement.stage)) return std::nullopt;
  if (is_at_home(agreement)) return agreement.since;
  return agreement.settled ? std::optional(agreement.proposal.expires + clock_slack) : std::nullopt;
}

std::vector<Agreement> agreements_in(const std::vector<std::string>& bodies) {
  std::vector<Agreement> agreements;
  agreements.reserve(bodies.size());
  for (const std::string& body : bodies)
    agreements.push_back(federation::agreement_from_json(parse_json(body)));
  return agreements;
}

}  // namespace

AgreementStore::AgreementStore(const SchedulerParts& parts) : at_(parts) {
  for (const Agreement& agreement : needed()) {
    if (is_at_home(agreement) && !is_over(agreement.stage))
      at_.jobs.delegate(agreement.job, [](queue::JobId) {});
  }
}

bool AgreementStore::enact(Agreement& agreement) {
  if (is_at_home(agreement) && agreement.stage == Stage::proposed && !agreement.recalled) {
    const queue::QueuedJob* job = at_.jobs.queue().find(agreement.job);
    if (job == nullptr || job->has_started() || job->held()) return false;
  }
  const auto save = [&](queue::JobId job) {
    agreement.job = job;
    const std::string key = key_of(agreement.side, agreement.partner.id, agreement.proposal.agreement);
    at_.store().save_agreement(key, agreement.job, needed_until(agreement), dump_json(to_json(agreement)));
    if (is_news(agreement))
      db::AuditLog(at_.database)
          .append({at_.clock.utc(), "", agreement.partner.address, "sites.agreement", news_of(agreement)});
  };
  try {
    is_at_home(agreement) ? move_at_home(agreement, save) : move_as_host(agreement, save);
  } catch (const Error& error) {
    log::error("cannot store an agreement with {}: {}", in_quotes(agreement.partner.name), error.what());
    return false;
  }
  if (is_news(agreement)) log::info("{}", news_of(agreement));
  return true;
}

void AgreementStore::move_at_home(const Agreement& agreement, const PersistentQueue::AlsoWrite& save) const {
  if (!agreement.recalled && agreement.stage <= Stage::returned)
    return is_over(agreement.stage) ? at_.jobs.take_back(agreement.job, save)
                                    : at_.jobs.delegate(agreement.job, save);
  const HostedJobReport report = HostedJobReport::parse(agreement.report);
  const std::string outcome(name_of(agreement.recalled ? Stage::cancelled : agreement.stage));
  at_.jobs.end_delegated(agreement.job,
                         {at_.clock.utc(), outcome, report.done, Seconds{0}, report.failed, report.skipped},
                         save);
}

void AgreementStore::move_as_host(const Agreement& agreement, const PersistentQueue::AlsoWrite& save) const {
  if (agreement.stage != Stage::accepted)
    return at_.jobs.end_hosted(agreement.job, std::string(name_of(agreement.stage)), save);
  model::Job guest = guest_of(agreement.proposal.work);
  guest.user = name_abroad(guest.user.substr(0, guest.user.find('@')), agreement.partner.name);
  guest.name = name_abroad(guest.name, agreement.partner.name);
  if (const auto namesake = at_.jobs.journal().latest_named(guest.name); namesake && !namesake->end)
    guest.name += fmt::format("#{:x}", agreement.proposal.agreement);
  at_.jobs.add_hosted(guest, [&](queue::JobId job) {
    at_.store().save_promise(job, db::Promise::guest, agreement.promised_end);
    save(job);
  });
}

std::vector<Agreement> AgreementStore::needed() const {
  return agreements_in(at_.store().agreements_needed(at_.clock.utc()));
}

std::vector<Agreement> AgreementStore::latest(int count) const {
  return agreements_in(at_.store().latest_agreements(count));
}

std::optional<Agreement> AgreementStore::latest_of(queue::JobId job) const {
  const std::optional<std::string> body = at_.store().latest_agreement_of(job);
  return body ? std::optional(federation::agreement_from_json(parse_json(*body))) : std::nullopt;
}

queue::JobId AgreementStore::guest_under(const federation::SiteId& home, federation::Serial serial) const {
  return at_.store().job_under(key_of(Agreement::Side::host, home, serial));
}

}  // namespace blomers::service
