#include "scheduler/federation/delegation_candidates.hpp"

#include <fmt/core.h>

#include "core/json.hpp"
#include "planner/explain/explanation.hpp"
#include "scheduler/federation/shape.hpp"

namespace blomers::service {

void DelegationCandidates::review() {
  const Instant now = at_.clock.monotonic();
  // A job that is over has left room at its host.
  if (const std::size_t before = std::exchange(away_, site_->delegations().count()); away_ < before) {
    last_homecoming_ = now;
    site_.act().negotiator().renew();
  }
  const queue::Schedule& schedule = *at_.planning.schedule();
  std::erase_if(candidates_, [&](const auto& entry) {
    const queue::JobId id = entry.first;
    const queue::QueuedJob* job = at_.jobs.queue().find(id);
    // One that was refused is not in the plan yet, and keeps its place in the search meanwhile.
    const bool goes_on = job != nullptr ? schedule.planned(id) == nullptr || wanting(*job) != nullptr
                                        : site_->delegations().find(id) != nullptr;
    if (!goes_on) site_.act().negotiator().withdraw(id);
    return !goes_on;
  });
  if (site_->overlay().neighbours().empty()) return;
  for (const auto& [id, job] : at_.jobs.queue().jobs()) {
    const model::PlannedJob* planned = wanting(job);
    if (planned == nullptr) continue;
    if (!candidates_.contains(id)) candidates_[id] = {work_of(job.job(), site_->self().name), now};
    const std::optional<federation::Work>& work = candidates_[id].work;
    const auto end_here =
        planned->end ? std::optional(schedule.plan.origin + Seconds{*planned->end}) : std::nullopt;
    if (work) site_.act().negotiator().seek(id, {*work, job.job().deadline, end_here});
  }
}

const model::PlannedJob* DelegationCandidates::wanting(const queue::QueuedJob& job) const {
  if (job.job().stay || job.held() || job.has_started()) return nullptr;
  const model::PlannedJob* planned = at_.planning.schedule()->planned(job.id());
  return planned != nullptr && (planned->unplaced > 0 || planned->lateness > 0) ? planned : nullptr;
}

/// For as long as it takes to ask everyone twice, and while room may yet come free.
bool DelegationCandidates::is_hopeful(queue::JobId id) const {
  const federation::Strategy& strategy = site_->strategy();
  const Seconds patience = strategy.wait * strategy.rounds.size() * 2 + strategy.rest;
  const Instant now = at_.clock.monotonic();
  const auto referral = candidates_.find(id);
  if (referral == candidates_.end())
    return !site_->overlay().neighbours().empty() || now < last_homecoming_ + patience;
  return referral->second.work && (now < std::max(referral->second.since, last_homecoming_) + patience ||
                                   away_ > 0 || routes_.is_probing(id));
}

std::function<void(Json&)> DelegationCandidates::remark_on(queue::JobId id) const {
  const queue::QueuedJob* job = at_.jobs.queue().find(id);
  const bool alone = site_->overlay().neighbours().empty();
  if (job == nullptr || wanting(*job) == nullptr || (alone && !expects_company_)) return [](Json&) {};

  const federation::Prospects prospects = site_->negotiator().prospects(id).value_or(federation::Prospects{});
  std::vector<explain::Finding> findings{
      {.kind = "community",
       .text = fmt::format("{} other sites (queries: {}, offers: {}, refusals: {})",
                           prospects.given_up ? "it is no longer offered to" : "it is being offered to",
                           prospects.rounds, prospects.offers, prospects.refusals),
       .numbers = {
           {"queries", prospects.rounds}, {"offers", prospects.offers}, {"refusals", prospects.refusals}}}};
  if (alone) findings[0].text = "no other site can be reached just now";
  if (const auto referral = candidates_.find(id); referral != candidates_.end() && !referral->second.work)
    findings[0].text = "it is too large to offer to other sites";
  if (job->has_commands() && !routes_.attend(id))
    findings[0].remedy =
        "run \"blomers dispatch\", since a job goes only to a site that its dispatcher can reach";
  for (const std::string& obstacle : routes_.obstacles(id))
    findings.push_back({.kind = "out_of_reach",
                        .text = "your dispatcher cannot reach " + obstacle,
                        .remedy = "ask that site for an account on its nodes"});

  return [findings, hopeful = is_hopeful(id)](Json& json) {
    explain::Explanation explanation = explain::explanation_from_json(json);
    if (hopeful && explanation.state == "unplaced") explanation.state = "seeking";
    explanation.findings.insert(explanation.findings.begin(), findings.begin(), findings.end());
    json = explain::to_json(explanation);
  };
}

}  // namespace blomers::service
