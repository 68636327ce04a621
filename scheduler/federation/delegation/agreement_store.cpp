#include "scheduler/federation/delegation/agreement_store.hpp"

#include <fmt/core.h>

#include "core/json.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "db/journal/promise_store.hpp"
#include "db/scheduler/audit_log.hpp"
#include "scheduler/federation/delegation/hosted_job_report.hpp"
#include "scheduler/federation/delegation/shape.hpp"
#include "scheduler/federation/negotiation/message_json.hpp"

namespace blomers::federation {
namespace {

bool is_at_home(const Agreement& agreement) {
  return agreement.side == Agreement::Side::home;
}

std::string key_of(Agreement::Side side, const SiteId& partner, Serial serial) {
  return fmt::format("{} {} {}", side == Agreement::Side::home ? "to" : "from", partner, serial);
}

bool should_log(const Agreement& agreement) {
  return agreement.job != 0 && !agreement.settled;
}

std::string log_line(const Agreement& agreement) {
  return fmt::format("job {} {} {}: {}", agreement.job, is_at_home(agreement) ? "to" : "from",
                     in_quotes(agreement.partner.name),
                     agreement.recalled && !is_over(agreement.stage) ? "recalled" : name_of(agreement.stage));
}

/// In Unix seconds; nothing while the agreement is open.
std::optional<double> needed_until(const Agreement& agreement) {
  constexpr Seconds clock_slack{86400};
  if (!is_over(agreement.stage)) return std::nullopt;
  if (is_at_home(agreement)) return unix_seconds(agreement.since);
  if (!agreement.settled) return std::nullopt;
  return unix_seconds(agreement.proposal.expires + clock_slack);
}

std::vector<Agreement> agreements_in(db::Statement rows) {
  std::vector<Agreement> agreements;
  while (rows.next()) agreements.push_back(agreement_from_json(parse_json(rows.text(0))));
  return agreements;
}

}  // namespace

AgreementStore::AgreementStore(const Clock& clock, db::Database& database, SchedulerFacade& scheduler)
    : clock_(clock), database_(database), scheduler_(scheduler) {
  for (const Agreement& agreement : needed()) {
    if (is_at_home(agreement) && !is_over(agreement.stage)) scheduler_.delegate(agreement.job, [](JobId) {});
  }
}

bool AgreementStore::commit(Agreement& agreement) {
  if (is_at_home(agreement) && agreement.stage == Stage::proposed && !agreement.recalled) {
    const std::optional<JobStatus> job = scheduler_.status(agreement.job);
    if (!job || job->queued.has_started() || job->queued.held() || !job->queued.held_tasks().empty())
      return false;
  }
  const auto save = [&](JobId job) {
    agreement.job = job;
    write(agreement);
  };
  try {
    is_at_home(agreement) ? move_at_home(agreement, save) : move_as_host(agreement, save);
  } catch (const Error& error) {
    log::error("cannot store an agreement with {}: {}", in_quotes(agreement.partner.name), error.what());
    return false;
  }
  if (should_log(agreement)) log::info("{}", log_line(agreement));
  return true;
}

void AgreementStore::move_at_home(const Agreement& agreement, const SchedulerFacade::Save& save) {
  if (!agreement.recalled && !is_over(agreement.stage)) return scheduler_.delegate(agreement.job, save);
  if (!agreement.recalled && agreement.stage == Stage::returned)
    return scheduler_.take_back(agreement.job, save);
  const HostedJobReport report = HostedJobReport::parse(agreement.report);
  const std::string outcome(name_of(agreement.recalled ? Stage::cancelled : agreement.stage));
  scheduler_.end_delegated(
      agreement.job, {clock_.utc(), outcome, report.done, Seconds{0}, report.failed, report.skipped}, save);
}

void AgreementStore::move_as_host(const Agreement& agreement, const SchedulerFacade::Save& save) {
  if (agreement.stage != Stage::accepted)
    return scheduler_.end_hosted(agreement.job, std::string(name_of(agreement.stage)), save);
  model::Job job = hosted_job_of(agreement.proposal.work);
  job.user = qualified_name(job.user.substr(0, job.user.find('@')), agreement.partner.name);
  job.name = qualified_name(job.name, agreement.partner.name);
  scheduler_.add_hosted(std::move(job), agreement.proposal.agreement, [&](JobId id) {
    db::PromiseStore(database_).save_promise(id, db::Promise::hosted, agreement.promised_end);
    save(id);
  });
}

void AgreementStore::write(const Agreement& agreement) {
  database_.run(
      "INSERT INTO agreements (key, job, needed_until, body) VALUES (?1, ?2, ?3, ?4)"
      " ON CONFLICT DO UPDATE SET job = ?2, needed_until = ?3, body = ?4",
      key_of(agreement.side, agreement.partner.id, agreement.proposal.agreement), agreement.job,
      needed_until(agreement), dump_json(to_json(agreement)));
  if (!should_log(agreement)) return;
  db::AuditLog(database_).append(
      {clock_.utc(), "", agreement.partner.address, "sites.agreement", log_line(agreement)});
}

void AgreementStore::prune() {
  database_.run("DELETE FROM agreements WHERE needed_until < ? AND job NOT IN (SELECT id FROM jobs)",
                unix_seconds(clock_.utc()));
}

std::vector<Agreement> AgreementStore::needed() const {
  return agreements_in(database_.query(
      "SELECT body FROM agreements WHERE needed_until IS NULL OR needed_until > ? ORDER BY id",
      unix_seconds(clock_.utc())));
}

std::vector<Agreement> AgreementStore::latest(int count) const {
  return agreements_in(database_.query(
      "SELECT body FROM agreements JOIN jobs ON jobs.id = job ORDER BY agreements.id DESC LIMIT ?", count));
}

std::optional<Agreement> AgreementStore::latest_of(JobId job) const {
  db::Statement row =
      database_.query("SELECT body FROM agreements WHERE job = ? ORDER BY id DESC LIMIT 1", job);
  return row.next() ? std::optional(agreement_from_json(parse_json(row.text(0)))) : std::nullopt;
}

JobId AgreementStore::hosted_job(const SiteId& home, Serial serial) const {
  const std::string key = key_of(Agreement::Side::host, home, serial);
  db::Statement row = database_.query("SELECT job FROM agreements WHERE key = ?", key);
  return row.next() ? row.integer(0) : 0;
}

}  // namespace blomers::federation
