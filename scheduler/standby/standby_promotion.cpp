// How a Standby changes its role: by promotion, or, if it was the primary, by resuming or giving that up.
#include <fmt/core.h>

#include <cerrno>
#include <utility>

#include "core/json.hpp"
#include "core/log.hpp"
#include "db/scheduler/audit_log.hpp"
#include "db/scheduler/state_files.hpp"
#include "scheduler/standby/standby.hpp"

namespace blomers::standby {
namespace {

using Verdict = Freshness::Verdict;

/// A primary on this machine has put on its disk whether it waits for us.
std::optional<bool> local_primary_waits(const PairRecord& own) {
  if (own.peer->socket.empty()) return std::nullopt;
  try {
    const std::optional<PairRecord> theirs =
        PairRecord::load(std::filesystem::path(own.peer->socket).parent_path());
    if (!theirs || theirs->pair != own.pair || !theirs->is_primary) return std::nullopt;
    return theirs->in_step && Greeting::of(*theirs).matches(own);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

void Standby::tick() {
  ticker_.start(freshness_.timeout() / 10);
  freshness_.tick();
  review_contact();
  if (has_primary() || next_role_ != NextRole::none) return;
  if (clock_.monotonic() >= announcement_due_) announce();
  if (election_ && !election_->is_busy() && !is_removed_) consult_etcd();
}

/// Tells the peer where we listen, and learns its role and term.
void Standby::announce() {
  if (announcement_) has_asked_peer_ = true;
  const std::optional<wire::Endpoint> endpoint = record_.peer_endpoint();
  announcement_due_ = clock_.monotonic() + freshness_.timeout();
  // One that went on alone can have been replaced only by force.
  if (record_.is_primary && !record_.in_step && (has_asked_peer_ || !endpoint)) return become_primary();
  if (!endpoint) return;
  announcement_.emplace(loop_, wire::Target{*endpoint, tls_}, "standby.announce",
                        Greeting::of(record_).to_json(), std::bind_front(&Standby::take_announced, this));
}

void Standby::take_announced(const Json& answer, const std::optional<wire::RpcError>& error) {
  announcement_due_ = clock_.monotonic() + freshness_.timeout() / 10;
  has_asked_peer_ = true;
  if (!error) return take_greeting(Greeting::from_json(answer));
  peer_error_ = error->what();
  if (peer_error_ == errno_text(ECONNREFUSED) || peer_error_ == errno_text(ENOENT)) freshness_.refused();
}

void Standby::take_greeting(const Greeting& theirs) {
  if (theirs.pair != record_.pair || next_role_ != NextRole::none) return;
  if (record_.is_primary && theirs.outranks(record_)) follow_term(theirs.term);
  if (theirs.from.id != record_.peer->id) return;
  PairRecord record = record_;
  record.peer = theirs.from;
  if (!record.is_primary && theirs.is_primary) {
    freshness_.primary_alive();
    record.term = std::max(record.term, theirs.term);
    if (!theirs.matches(record_) && theirs.term >= record_.term) {
      if (!std::exchange(is_removed_, true)) log::warning("{}", why_no_changes());
      record.in_step = false;
      freshness_.answering(false);
    }
  }
  adopt(record);
  if (record_.is_primary && !theirs.is_primary) become_primary();
}

void Standby::follow_term(std::int64_t term) {
  if (!record_.is_primary || next_role_ != NextRole::none) return;
  log::warning("the scheduler at {} has become the primary, in term {}; this one is now its standby",
               record_.peer->address, term);
  adopt(record_.deposed(term));
  freshness_.answering(false);
}

void Standby::consult_etcd() {
  const auto take_over = [own = record_](const Election::Record& present,
                                         bool lease_held) -> std::optional<Election::Record> {
    const bool is_ours = present.primary == own.peer->id && present.standby == own.self.id;
    if (own.is_primary || !own.automatic || lease_held || !is_ours || present.term < own.term)
      return std::nullopt;
    return Election::Record{present.term + 1, own.self.id, ""};
  };
  election_->update(take_over, [this](const Election::Outcome& outcome) {
    if (std::exchange(etcd_error_, outcome.error).empty() && !outcome.error.empty())
      log::warning("{}", outcome.error);
    if (outcome.error.empty() && next_role_ == NextRole::none) take_election(outcome.record);
  });
}

void Standby::take_election(const Election::Record& found) {
  const bool names_us = found.primary == record_.self.id;
  if (!record_.is_primary) {
    // It may also be the outcome of a request whose answer was lost.
    if (names_us && found.term > record_.term) promote(found.term, "", "the primary's lease has run out");
  } else if (!names_us && found.term > record_.term) {
    follow_term(found.term);
  } else if (names_us && record_.automatic && (has_asked_peer_ || !record_.in_step)) {
    become_primary();
  }
}

Freshness::Verdict Standby::verdict() const {
  if (record_.is_primary) return Verdict::doubtful;
  const Verdict own = freshness_.verdict();
  const std::optional<bool> is_awaited = own == Verdict::behind ? std::nullopt : local_primary_waits(record_);
  if (!is_awaited) return own;
  return *is_awaited ? Verdict::in_step : Verdict::behind;
}

void Standby::promote_on_request(const wire::Call& call) {
  const bool force = optional_member<bool>(call.params(), "force").value_or(false);
  if (next_role_ != NextRole::none) throw wire::RpcError(wire::Fault::unavailable, why_no_changes());
  if (!record_.has_copy)
    throw wire::RpcError(wire::Fault::forbidden,
                         "this standby has yet to get its first copy of the primary's state");
  if (!election_ || !record_.automatic) return finish_promotion(call, verdict(), record_.term + 1);
  const Verdict own_verdict = verdict();
  const auto was_in_step = std::make_shared<bool>(false);
  const auto take_over = [own = record_, force, own_verdict, was_in_step](
                             const Election::Record& present, bool) -> std::optional<Election::Record> {
    *was_in_step |= present.term >= own.term && present.standby == own.self.id;
    if (!force && !*was_in_step && own_verdict != Verdict::in_step) return std::nullopt;
    return Election::Record{std::max(present.term, own.term) + 1, own.self.id, ""};
  };
  election_->update(take_over, [this, call, own_verdict, was_in_step](const Election::Outcome& outcome) {
    call.attempt([&] {
      if (next_role_ != NextRole::none) throw wire::RpcError(wire::Fault::unavailable, why_no_changes());
      if (!outcome.error.empty()) return finish_promotion(call, verdict(), record_.term + 1);
      const bool in_step = *was_in_step || own_verdict == Verdict::in_step;
      const Verdict otherwise = record_.is_primary ? Verdict::doubtful : Verdict::behind;
      finish_promotion(call, in_step ? Verdict::in_step : otherwise, outcome.record.term);
    });
  });
}

void Standby::finish_promotion(const wire::Call& call, Freshness::Verdict found, std::int64_t term) {
  const bool is_risky = found == Verdict::doubtful || found == Verdict::behind;
  const std::string warning = explain(found);
  if (is_risky && !optional_member<bool>(call.params(), "force").value_or(false))
    throw wire::RpcError(wire::Fault::forbidden, warning + ". To promote it all the same, add --force");
  // As after a restore, its unfinished jobs may have gone further.
  if (is_risky && !record_.is_primary) db::write_backup_time(settings_.state_dir, replica_.changed());
  promote(term, call.caller().user, warning.empty() ? "on request, in step" : warning);
  Json answer{{"promoted", true}, {"term", term}, {"proof", record_.proof_of(term)}, {"status", status()}};
  if (!warning.empty()) answer["warning"] = warning;
  call.reply(answer);
}

/// What a promotion may lose; empty if nothing.
std::string Standby::explain(Freshness::Verdict found) const {
  const std::string& peer = record_.peer->address;
  const std::string since = format_local_time(replica_.changed());
  if (record_.is_primary)
    return fmt::format("the standby at {} may have taken over; if so, what either one accepts may be lost",
                       peer);
  switch (found) {
    case Verdict::in_step:
      return "";
    case Verdict::silent:
      return fmt::format(
          "the primary at {} does not answer. If it is only cut off, it may have gone on alone: this standby "
          "is "
          "then behind, and lacks what was accepted since {}. Make sure that the primary is off",
          peer, since);
    case Verdict::doubtful:
      return fmt::format(
          "this standby may be behind: the primary at {} may have gone on alone, and what it accepted since "
          "{} "
          "would be lost",
          peer, since);
    case Verdict::behind:
      break;
  }
  return fmt::format("this standby is behind: what the primary at {} accepted since {} would be lost", peer,
                     since);
}

void Standby::promote(std::int64_t term, const std::string& user, const std::string& circumstances) {
  PairRecord record = record_;
  record.is_primary = true;
  record.term = term;
  record.in_step = false;
  record.diverged = false;
  adopt(record);
  log::warning("promoted, in term {}: {}", term, circumstances);
  // A primary that is paused reads this as it wakes, before it could go on alone.
  if (const auto former = primary_.lock()) former->notify("standby.promoted", {{"term", term}});
  become_primary();
  log::failures_of([&] {
    db::AuditLog(replica_.database())
        .append({clock_.utc(), user, "", "standby.promote",
                 fmt::format("{}, term {}: {}", record.self.address, term, circumstances)});
  });
}

void Standby::become_primary() {
  next_role_ = NextRole::primary;
  stop_.start(Seconds{0.05});  // for the last answers to be sent
}

}  // namespace blomers::standby
