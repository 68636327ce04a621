#include "scheduler/federation/negotiation/delegations.hpp"

namespace blomers::federation {

void Delegations::resume(Agreement agreement) {
  const Serial serial = agreement.proposal.agreement;
  serials_[agreement.job] = serial;
  open_[serial] = {std::move(agreement), Retry{context_.now()}};
}

bool Delegations::propose(JobId job, const Contact& host, const Work& work, std::optional<Timestamp> latest) {
  const Timestamp now = context_.clock.utc();
  const Proposal proposal{context_.random.next(), work, latest, now + context_.strategy.proposal_life};
  Agreement agreement{Agreement::Side::home, host, proposal, job, Stage::proposed, now};
  if (serials_.contains(job) || !context_.scheduler.commit(agreement)) return false;
  resume(std::move(agreement));
  ask(open_[proposal.agreement]);
  return true;
}

bool Delegations::recall(JobId job) {
  const auto serial = serials_.find(job);
  if (serial == serials_.end()) return false;
  Open& open = open_.at(serial->second);
  Agreement changed = open.agreement;
  changed.recalled = true;
  if (!context_.scheduler.commit(changed)) return false;
  open = {std::move(changed), Retry{}};
  ask(open);
  return true;
}

void Delegations::receive(const Contact& from, const Status& status) {
  const auto found = open_.find(status.agreement);
  if (found == open_.end()) {
    // It is over here. If the host thinks otherwise, this is an old message or our store was lost.
    return context_.transport.send(from, is_over(status.stage)
                                             ? Message{Receipt{status.agreement}}
                                             : Message{Recall{status.agreement, context_.clock.utc()}});
  }
  Open& open = found->second;
  if (open.agreement.partner.id != from.id || status.stage == Stage::proposed) return;
  Agreement changed = open.agreement;
  changed.partner = from;
  changed.stage = status.stage;
  changed.promised_end = status.promised_end;
  changed.report = status.report;
  const bool stage_changed = changed.stage != open.agreement.stage;
  if (stage_changed && !context_.scheduler.commit(changed)) return;

  if (is_over(changed.stage)) {
    serials_.erase(changed.job);
    open_.erase(found);
    context_.transport.send(from, Receipt{status.agreement});
  } else {
    open.agreement = changed;
    if (!changed.recalled) open.retry.reset();
  }
  if (stage_changed) on_answer_(changed);
}

void Delegations::tick() {
  for (auto& [serial, open] : open_) {
    if (open.retry && open.retry->due <= context_.now()) ask(open);
  }
}

Instant Delegations::next_due() const {
  Instant due = Instant::max();
  for (const auto& [serial, open] : open_) {
    if (open.retry) due = std::min(due, open.retry->due);
  }
  return due;
}

const Agreement* Delegations::find(JobId job) const {
  const auto serial = serials_.find(job);
  return serial != serials_.end() ? &open_.at(serial->second).agreement : nullptr;
}

std::vector<const Agreement*> Delegations::open() const {
  std::vector<const Agreement*> agreements;
  agreements.reserve(serials_.size());
  for (const auto& [job, serial] : serials_) agreements.push_back(&open_.at(serial).agreement);
  return agreements;
}

void Delegations::ask(Open& open) {
  // Never give up: a host that does not answer may be running the job.
  const Proposal& proposal = open.agreement.proposal;
  open.retry->put_off(context_.now(), context_.strategy.retry);
  context_.transport.send(open.agreement.partner, open.agreement.recalled
                                                      ? Message{Recall{proposal.agreement, proposal.expires}}
                                                      : Message{proposal});
}

}  // namespace blomers::federation
