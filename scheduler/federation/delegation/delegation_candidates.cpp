#include "scheduler/federation/delegation/delegation_candidates.hpp"

#include <fmt/core.h>

#include "core/json.hpp"
#include "planner/explain/explanation.hpp"
#include "scheduler/federation/delegation/shape.hpp"

namespace blomers::federation {
namespace {

bool needs_host(const JobStatus& status) {
  const queue::QueuedJob& queued = status.queued;
  return status.unplaced_or_late && !queued.job().stay && !queued.held() && queued.held_tasks().empty() &&
         !queued.has_started() && queued.skipped() == 0 && !queued.awaits_jobs();
}

}  // namespace

void DelegationCandidates::review() {
  const Instant now = clock_.monotonic();
  // A delegation that has ended leaves room at its host.
  if (const std::size_t before = std::exchange(delegated_count_, site_->delegations().count());
      delegated_count_ < before) {
    last_return_ = now;
    site_.act().negotiator().renew();
  }
  std::erase_if(candidates_, [&](const auto& entry) {
    const JobId id = entry.first;
    const std::optional<JobStatus> job = scheduler_.status(id);
    // A job that was refused is not in the plan yet, and keeps its search meanwhile.
    const bool continues = job ? !job->planned || needs_host(*job) : site_->delegations().find(id) != nullptr;
    if (!continues) site_.act().negotiator().withdraw(id);
    return !continues;
  });
  if (site_->overlay().neighbours().empty()) return;
  for (const JobId id : scheduler_.queued_jobs()) {
    const std::optional<JobStatus> status = scheduler_.status(id);
    if (!status || !needs_host(*status)) continue;
    if (!candidates_.contains(id)) candidates_[id] = {work_of(status->queued.job(), site_->self().name), now};
    if (const std::optional<Work>& work = candidates_[id].work)
      site_.act().negotiator().seek(id, {*work, status->queued.job().deadline, status->expected_end});
  }
}

/// True for the time of two full searches, and while a host may yet get room or prove reachable.
bool DelegationCandidates::is_seeking(JobId id) const {
  const Strategy& strategy = site_->strategy();
  const Seconds patience = strategy.wait * strategy.rounds.size() * 2 + strategy.attempt_pause;
  const Instant now = clock_.monotonic();
  const auto candidate = candidates_.find(id);
  if (candidate == candidates_.end())
    return !site_->overlay().neighbours().empty() || now < last_return_ + patience;
  return candidate->second.work && (now < std::max(candidate->second.since, last_return_) + patience ||
                                    delegated_count_ > 0 || routes_.is_probing(id));
}

std::function<void(Json&)> DelegationCandidates::remark_on(JobId id) const {
  const std::optional<JobStatus> job = scheduler_.status(id);
  const bool alone = site_->overlay().neighbours().empty();
  if (!job || !needs_host(*job) || (alone && !expects_neighbours_)) return [](Json&) {};

  const SearchProgress progress = site_->negotiator().progress(id).value_or(SearchProgress{});
  std::vector<explain::Finding> findings{
      {.kind = "community",
       .text = fmt::format("{} other sites (queries: {}, offers: {}, refusals: {})",
                           progress.given_up ? "it is no longer offered to" : "it is being offered to",
                           progress.rounds, progress.offers, progress.refusals),
       .numbers = {
           {"queries", progress.rounds}, {"offers", progress.offers}, {"refusals", progress.refusals}}}};
  if (alone) findings[0].text = "no other site can be reached just now";
  if (const auto candidate = candidates_.find(id); candidate != candidates_.end() && !candidate->second.work)
    findings[0].text = "it is too large to offer to other sites";
  if (job->queued.has_commands() && !routes_.has_dispatcher(id))
    findings[0].remedy =
        "run \"blomers dispatch\", since a job goes only to a site that its dispatcher can reach";
  for (const std::string& obstacle : routes_.obstacles(id))
    findings.push_back({.kind = "out_of_reach",
                        .text = "your dispatcher cannot reach " + obstacle,
                        .remedy = "ask that site for an account on its nodes"});

  return [findings, seeking = is_seeking(id)](Json& json) {
    explain::Explanation explanation = explain::explanation_from_json(json);
    if (seeking && explanation.state == "unplaced") explanation.state = "seeking";
    explanation.findings.insert(explanation.findings.begin(), findings.begin(), findings.end());
    json = explain::to_json(explanation);
  };
}

}  // namespace blomers::federation
