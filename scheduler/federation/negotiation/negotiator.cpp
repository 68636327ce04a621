#include "scheduler/federation/negotiation/negotiator.hpp"

#include <cmath>

namespace blomers::federation {
namespace {

/// Limits the searches at once, so that a burst of jobs floods nobody and later ones use what was learned.
constexpr int max_asking = 16;
constexpr std::size_t max_bids = 16;

}  // namespace

void Negotiator::seek(JobId job, HostRequest request) {
  if (delegations_.find(job) != nullptr) return;
  const auto [entry, is_new] = searches_.try_emplace(job);
  Search& search = entry->second;
  search.request = std::move(request);
  if (!is_new) return;
  search.topic = context_.random.next();
  topics_[search.topic] = job;
  enter(job, search, Phase::paused);
}

void Negotiator::withdraw(JobId job) {
  const auto found = searches_.find(job);
  if (found == searches_.end()) return;
  enter(job, found->second, Phase::given_up);
  topics_.erase(found->second.topic);
  searches_.erase(found);
}

void Negotiator::renew() {
  no_offers_.end_all();
  for (auto& [job, search] : searches_) {
    search.attempt = 0;
    if (search.phase == Phase::paused || search.phase == Phase::given_up) enter(job, search, Phase::paused);
  }
}

void Negotiator::receive(const Contact& from, const Offer& offer) {
  const auto topic = topics_.find(offer.topic);
  if (topic == topics_.end()) return;
  const JobId job = topic->second;
  Search& search = searches_.at(job);
  ++search.progress.offers;
  if (!context_.scheduler.may_delegate(job, from)) return;
  router_.learn(search.request.work.kind, from);
  no_offers_.end(search.request.work.kind);
  std::erase_if(search.bids, [&](const Bid& bid) { return bid.site.id == from.id; });
  // The earliest end goes last, where it is taken from.
  search.bids.insert(std::ranges::lower_bound(search.bids, offer.end, std::greater{}, &Bid::end),
                     {from, offer.end});
  if (search.bids.size() > max_bids) search.bids.erase(search.bids.begin());
  const bool is_idle = search.phase == Phase::paused || search.phase == Phase::given_up;
  if (is_idle) propose_best(job, search);  // a slow site is better than none
}

void Negotiator::answered(const Agreement& agreement) {
  const auto found = searches_.find(agreement.job);
  if (found == searches_.end()) return;
  if (agreement.stage != Stage::returned || agreement.recalled) return withdraw(agreement.job);
  ++found->second.progress.refusals;
  advance(agreement.job, found->second);
}

void Negotiator::tick() {
  while (!due_searches_.empty() && due_searches_.begin()->first <= context_.now()) {
    const JobId job = due_searches_.begin()->second;
    Search& search = searches_.at(job);
    if (search.phase == Phase::paused && asking_ >= max_asking) {
      enter(job, search, Phase::paused, context_.strategy.wait);
      continue;
    }
    if (search.round == 1 && search.phase == Phase::asking && search.bids.empty())
      router_.unlearn(search.request.work.kind);
    advance(job, search);
  }
}

Instant Negotiator::next_due() const {
  return due_searches_.empty() ? Instant::max() : due_searches_.begin()->first;
}

std::optional<SearchProgress> Negotiator::progress(JobId job) const {
  const auto found = searches_.find(job);
  if (found == searches_.end()) return std::nullopt;
  SearchProgress progress = found->second.progress;
  progress.given_up = found->second.phase == Phase::given_up;
  return progress;
}

void Negotiator::advance(JobId job, Search& search) {
  const Strategy& strategy = context_.strategy;
  if (propose_best(job, search)) return;
  const std::string& kind = search.request.work.kind;
  if (search.round == 0) {
    search.single_round = no_offers_.holds(kind, context_.now());
    search.offers_before = search.progress.offers;
  }
  if (search.round < strategy.rounds.size() && (search.round == 0 || !search.single_round)) {
    begin_round(search);
    return enter(job, search, Phase::asking, strategy.wait);
  }
  // A job that set a latest end may have failed on that alone, which says nothing of its kind.
  const bool found_nobody = search.progress.offers == search.offers_before && !search.request.latest_end;
  if (found_nobody && !search.single_round && strategy.learn)
    no_offers_.prolong(kind, context_.now(), strategy.attempt_pause);
  search.round = 0;
  if (++search.attempt >= strategy.attempts) return enter(job, search, Phase::given_up);
  enter(job, search, Phase::paused, strategy.attempt_pause * std::pow(3, search.attempt - 1));
}

bool Negotiator::propose_best(JobId job, Search& search) {
  if (search.bids.empty()) return false;
  const Bid best = std::move(search.bids.back());
  search.bids.pop_back();
  if (!delegations_.propose(job, best.site, search.request.work, search.latest)) {
    search.bids.clear();
    return false;
  }
  enter(job, search, Phase::proposing);
  return true;
}

void Negotiator::begin_round(Search& search) {
  const Round& round = context_.strategy.rounds[search.round++];
  const HostRequest& request = search.request;
  ++search.progress.rounds;
  search.latest =
      round.relaxed || search.single_round || !request.wanted_end ? request.latest_end : request.wanted_end;
  router_.launch({.topic = search.topic, .work = request.work, .latest = search.latest}, round);
}

void Negotiator::enter(JobId job, Search& search, Phase phase, Seconds span) {
  due_searches_.erase({search.due, job});
  asking_ += static_cast<int>(phase == Phase::asking) - static_cast<int>(search.phase == Phase::asking);
  search.phase = phase;
  search.due = context_.now() + span;
  if (phase == Phase::paused || phase == Phase::asking) due_searches_.emplace(search.due, job);
}

}  // namespace blomers::federation
