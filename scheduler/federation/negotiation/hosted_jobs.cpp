#include "scheduler/federation/negotiation/hosted_jobs.hpp"

namespace blomers::federation {
namespace {

constexpr std::size_t most_undecided = 64;

}  // namespace

void HostedJobs::resume(Agreement agreement) {
  const Key key{agreement.partner.id, agreement.proposal.agreement};
  if (const auto guest = present_.find(agreement.job); guest != present_.end() && guest->second == key)
    present_.erase(guest);
  unsettled_.erase(key);
  if (!is_over(agreement.stage)) {
    present_[agreement.job] = key;
  } else if (agreement.settled) {
    // Kept for a while past its expiry, in case the clock is set back.
    settled_.emplace(agreement.proposal.expires + here_.strategy.proposal_life, key);
  } else {
    unsettled_[key].put_off(here_.now(), here_.strategy.retry);
  }
  agreements_[key] = std::move(agreement);
}

bool HostedJobs::would_serve(const Contact& home, const Work& work) const {
  const Timestamp now = here_.clock.utc();
  return here_.terms.admit(home, work, burden()) && here_.terms.open_throughout({now, now + Seconds{1}});
}

void HostedJobs::consider(const Contact& home, const Work& work, std::optional<Timestamp> latest,
                          std::function<void(std::optional<Timestamp>)> answer) {
  if (!would_serve(home, work)) return answer(std::nullopt);
  here_.workplace.quote(work, [this, latest, answer = std::move(answer)](std::optional<Timestamp> end) {
    const bool suits =
        end && *end <= latest.value_or(*end) && here_.terms.open_throughout({here_.clock.utc(), *end});
    answer(suits ? end : std::nullopt);
  });
}

void HostedJobs::report(JobId job, Stage stage, const std::string& report) {
  const auto key = present_.find(job);
  if (key == present_.end()) return;
  Agreement& agreement = agreements_.at(key->second);
  if (stage == agreement.stage && report == agreement.report) return;
  agreement.report = report;
  if (stage == agreement.stage) return tell(agreement);
  Agreement changed = agreement;
  changed.stage = stage;
  change(std::move(changed));
}

void HostedJobs::receive(const Contact& from, const Proposal& proposal) {
  if (const auto known = agreements_.find({from.id, proposal.agreement}); known != agreements_.end()) {
    known->second.partner = from;
    return tell(known->second);
  }
  const bool waiting = std::ranges::any_of(
      undecided_, [&](const Agreement& other) { return other.proposal.agreement == proposal.agreement; });
  if (waiting || undecided_.size() >= most_undecided) return;
  undecided_.push_back({.side = Agreement::Side::host, .partner = from, .proposal = proposal});
  if (undecided_.size() == 1) decide_next();
}

void HostedJobs::receive(const Contact& from, const Recall& recall) {
  const Agreement* known = find(from.id, recall.agreement);
  if (known != nullptr && is_over(known->stage)) return tell(*known);
  Agreement changed = known != nullptr
                          ? *known
                          : Agreement{.side = Agreement::Side::host,
                                      .proposal = {.agreement = recall.agreement, .expires = recall.expires},
                                      .since = here_.clock.utc()};
  changed.partner = from;
  changed.stage = Stage::cancelled;
  change(std::move(changed));
}

void HostedJobs::receive(const Contact& from, const Receipt& receipt) {
  if (!unsettled_.contains({from.id, receipt.agreement})) return;
  Agreement changed = *find(from.id, receipt.agreement);
  changed.settled = true;
  changed.proposal.work = {};
  if (here_.workplace.enact(changed)) resume(std::move(changed));
}

void HostedJobs::tick() {
  for (auto& [key, retry] : unsettled_) {
    if (retry.due > here_.now()) continue;
    retry.put_off(here_.now(), here_.strategy.retry);
    tell(agreements_.at(key));
  }
  while (!settled_.empty() && settled_.begin()->first < here_.clock.utc()) {
    agreements_.erase(settled_.begin()->second);
    settled_.erase(settled_.begin());
  }
}

Instant HostedJobs::next_due() const {
  Instant due = Instant::max();
  for (const auto& [key, retry] : unsettled_) due = std::min(due, retry.due);
  return due;
}

const Agreement* HostedJobs::find(const SiteId& home, Serial serial) const {
  const auto found = agreements_.find({home, serial});
  return found != agreements_.end() ? &found->second : nullptr;
}

std::vector<const Agreement*> HostedJobs::present() const {
  std::vector<const Agreement*> guests;
  guests.reserve(present_.size());
  for (const auto& [job, key] : present_) guests.push_back(&agreements_.at(key));
  return guests;
}

Burden HostedJobs::burden() const {
  Burden burden{.guests = static_cast<int>(present_.size())};
  if (!here_.terms.core_time) return burden;
  for (const Agreement* guest : present()) burden.core_time += guest->proposal.work.core_time;
  return burden;
}

void HostedJobs::decide_next() {
  if (undecided_.empty()) return;
  const Agreement next = undecided_.front();
  consider(next.partner, next.proposal.work, next.proposal.latest, [this](std::optional<Timestamp> end) {
    Agreement agreement = std::move(undecided_.front());
    undecided_.pop_front();
    decide(std::move(agreement), end);
    decide_next();
  });
}

void HostedJobs::decide(Agreement agreement, std::optional<Timestamp> end) {
  // A recall may have overtaken it while the quote was made.
  if (find(agreement.partner.id, agreement.proposal.agreement) != nullptr) return;
  agreement.since = here_.clock.utc();
  const bool accepted = end && agreement.since < agreement.proposal.expires;
  agreement.stage = accepted ? Stage::accepted : Stage::returned;
  if (accepted) agreement.promised_end = *end;
  change(std::move(agreement));
}

void HostedJobs::change(Agreement agreement) {
  // What is not on disk is not said. The home site asks again.
  if (!here_.workplace.enact(agreement)) return;
  tell(agreement);
  resume(std::move(agreement));
}

void HostedJobs::tell(const Agreement& agreement) {
  here_.post.send(agreement.partner, Status{agreement.proposal.agreement, agreement.stage,
                                            agreement.promised_end, agreement.report});
}

}  // namespace blomers::federation
