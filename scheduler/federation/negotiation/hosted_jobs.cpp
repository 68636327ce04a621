#include "scheduler/federation/negotiation/hosted_jobs.hpp"

namespace blomers::federation {
namespace {

constexpr std::size_t max_undecided = 64;

}  // namespace

void HostedJobs::resume(Agreement agreement) {
  const Key key{agreement.partner.id, agreement.proposal.agreement};
  if (const auto hosted = present_.find(agreement.job); hosted != present_.end() && hosted->second == key)
    present_.erase(hosted);
  unsettled_.erase(key);
  if (!is_over(agreement.stage)) {
    present_[agreement.job] = key;
  } else if (agreement.settled) {
    // Kept for a while past its expiry, in case the clock is set back.
    settled_.emplace(agreement.proposal.expires + context_.strategy.proposal_life, key);
  } else {
    unsettled_[key].put_off(context_.now(), context_.strategy.retry);
  }
  agreements_[key] = std::move(agreement);
}

bool HostedJobs::would_serve(const Contact& home, const Work& work) const {
  const Timestamp now = context_.clock.utc();
  return context_.rules.admit(home, work, hosted_load()) &&
         context_.rules.open_throughout({now, now + Seconds{1}});
}

void HostedJobs::consider(const Contact& home, const Work& work, std::optional<Timestamp> latest,
                          std::function<void(std::optional<Timestamp>)> answer) {
  if (!would_serve(home, work)) return answer(std::nullopt);
  context_.scheduler.quote(work, [this, latest, answer = std::move(answer)](std::optional<Timestamp> end) {
    const bool suits =
        end && *end <= latest.value_or(*end) && context_.rules.open_throughout({context_.clock.utc(), *end});
    answer(suits ? end : std::nullopt);
  });
}

void HostedJobs::report(JobId job, Stage stage, const std::string& report) {
  const auto key = present_.find(job);
  if (key == present_.end()) return;
  Agreement& agreement = agreements_.at(key->second);
  if (stage == agreement.stage && report == agreement.report) return;
  agreement.report = report;
  if (stage == agreement.stage) return send_status(agreement);
  Agreement changed = agreement;
  changed.stage = stage;
  change(std::move(changed));
}

void HostedJobs::receive(const Contact& from, const Proposal& proposal) {
  if (const auto known = agreements_.find({from.id, proposal.agreement}); known != agreements_.end()) {
    known->second.partner = from;
    return send_status(known->second);
  }
  const bool waiting = std::ranges::any_of(
      undecided_, [&](const Agreement& other) { return other.proposal.agreement == proposal.agreement; });
  if (waiting || undecided_.size() >= max_undecided) return;
  undecided_.push_back({.side = Agreement::Side::host, .partner = from, .proposal = proposal});
  if (undecided_.size() == 1) decide_next();
}

void HostedJobs::receive(const Contact& from, const Recall& recall) {
  const Agreement* known = find(from.id, recall.agreement);
  if (known != nullptr && is_over(known->stage)) return send_status(*known);
  Agreement changed = known != nullptr
                          ? *known
                          : Agreement{.side = Agreement::Side::host,
                                      .proposal = {.agreement = recall.agreement, .expires = recall.expires},
                                      .since = context_.clock.utc()};
  changed.partner = from;
  changed.stage = Stage::cancelled;
  change(std::move(changed));
}

void HostedJobs::receive(const Contact& from, const Receipt& receipt) {
  if (!unsettled_.contains({from.id, receipt.agreement})) return;
  Agreement changed = *find(from.id, receipt.agreement);
  changed.settled = true;
  changed.proposal.work = {};
  if (context_.scheduler.commit(changed)) resume(std::move(changed));
}

void HostedJobs::tick() {
  for (auto& [key, retry] : unsettled_) {
    if (retry.due > context_.now()) continue;
    retry.put_off(context_.now(), context_.strategy.retry);
    send_status(agreements_.at(key));
  }
  while (!settled_.empty() && settled_.begin()->first < context_.clock.utc()) {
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
  std::vector<const Agreement*> hosted_jobs;
  hosted_jobs.reserve(present_.size());
  for (const auto& [job, key] : present_) hosted_jobs.push_back(&agreements_.at(key));
  return hosted_jobs;
}

HostedLoad HostedJobs::hosted_load() const {
  HostedLoad hosted_load{.jobs = static_cast<int>(present_.size())};
  if (!context_.rules.core_time) return hosted_load;
  for (const Agreement* hosted : present()) hosted_load.core_time += hosted->proposal.work.core_time;
  return hosted_load;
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
  agreement.since = context_.clock.utc();
  const bool accepted = end && agreement.since < agreement.proposal.expires;
  agreement.stage = accepted ? Stage::accepted : Stage::returned;
  if (accepted) agreement.promised_end = *end;
  change(std::move(agreement));
}

void HostedJobs::change(Agreement agreement) {
  // Never send a stage that is not on disk. The home site will ask again.
  if (!context_.scheduler.commit(agreement)) return;
  send_status(agreement);
  resume(std::move(agreement));
}

void HostedJobs::send_status(const Agreement& agreement) {
  context_.transport.send(agreement.partner, Status{agreement.proposal.agreement, agreement.stage,
                                                    agreement.promised_end, agreement.report});
}

}  // namespace blomers::federation
