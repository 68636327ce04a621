#include "scheduler/federation/negotiation/negotiator.hpp"

#include <cmath>

namespace blomers::federation {
namespace {

/// A burst of jobs takes turns, so that it floods nobody and the later ones gain from what is learnt.
constexpr int most_asking = 16;
constexpr std::size_t most_bids = 16;

}  // namespace

void Negotiator::seek(JobId job, Wish wish) {
  if (delegations_.find(job) != nullptr) return;
  const auto [entry, is_new] = searches_.try_emplace(job);
  Search& search = entry->second;
  search.wish = std::move(wish);
  if (!is_new) return;
  search.topic = here_.random.next();
  topics_[search.topic] = job;
  enter(job, search, Phase::resting);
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
    if (search.phase == Phase::resting || search.phase == Phase::given_up) enter(job, search, Phase::resting);
  }
}

void Negotiator::receive(const Contact& from, const Offer& offer) {
  const auto topic = topics_.find(offer.topic);
  if (topic == topics_.end()) return;
  const JobId job = topic->second;
  Search& search = searches_.at(job);
  ++search.prospects.offers;
  if (!here_.workplace.may_go(job, from)) return;
  router_.learn(search.wish.work.kind, from);
  no_offers_.end(search.wish.work.kind);
  std::erase_if(search.bids, [&](const Bid& bid) { return bid.site.id == from.id; });
  // The earliest end goes last, where it is taken from.
  search.bids.insert(std::ranges::lower_bound(search.bids, offer.end, std::greater{}, &Bid::end),
                     {from, offer.end});
  if (search.bids.size() > most_bids) search.bids.erase(search.bids.begin());
  const bool is_idle = search.phase == Phase::resting || search.phase == Phase::given_up;
  if (is_idle) propose_best(job, search);  // a slow site is better than none
}

void Negotiator::answered(const Agreement& agreement) {
  const auto found = searches_.find(agreement.job);
  if (found == searches_.end()) return;
  if (agreement.stage != Stage::returned || agreement.recalled) return withdraw(agreement.job);
  ++found->second.prospects.refusals;
  advance(agreement.job, found->second);
}

void Negotiator::tick() {
  while (!agenda_.empty() && agenda_.begin()->first <= here_.now()) {
    const JobId job = agenda_.begin()->second;
    Search& search = searches_.at(job);
    if (search.phase == Phase::resting && asking_ >= most_asking) {
      enter(job, search, Phase::resting, here_.strategy.wait);
      continue;
    }
    if (search.round == 1 && search.phase == Phase::asking && search.bids.empty())
      router_.unlearn(search.wish.work.kind);
    advance(job, search);
  }
}

Instant Negotiator::next_due() const {
  return agenda_.empty() ? Instant::max() : agenda_.begin()->first;
}

std::optional<Prospects> Negotiator::prospects(JobId job) const {
  const auto found = searches_.find(job);
  if (found == searches_.end()) return std::nullopt;
  Prospects prospects = found->second.prospects;
  prospects.given_up = found->second.phase == Phase::given_up;
  return prospects;
}

void Negotiator::advance(JobId job, Search& search) {
  const Strategy& strategy = here_.strategy;
  if (propose_best(job, search)) return;
  const std::string& kind = search.wish.work.kind;
  if (search.round == 0) {
    search.is_brief = no_offers_.holds(kind, here_.now());
    search.offers_before = search.prospects.offers;
  }
  if (search.round < strategy.rounds.size() && (search.round == 0 || !search.is_brief)) {
    begin_round(search);
    return enter(job, search, Phase::asking, strategy.wait);
  }
  // A job that set a latest end may have failed on that alone, which says nothing of its kind.
  const bool found_nobody = search.prospects.offers == search.offers_before && !search.wish.latest_end;
  if (found_nobody && !search.is_brief && strategy.learn)
    no_offers_.prolong(kind, here_.now(), strategy.rest);
  search.round = 0;
  if (++search.attempt >= strategy.attempts) return enter(job, search, Phase::given_up);
  enter(job, search, Phase::resting, strategy.rest * std::pow(3, search.attempt - 1));
}

bool Negotiator::propose_best(JobId job, Search& search) {
  if (search.bids.empty()) return false;
  const Bid best = std::move(search.bids.back());
  search.bids.pop_back();
  if (!delegations_.propose(job, best.site, search.wish.work, search.latest)) {
    search.bids.clear();
    return false;
  }
  enter(job, search, Phase::proposing);
  return true;
}

void Negotiator::begin_round(Search& search) {
  const Round& round = here_.strategy.rounds[search.round++];
  const Wish& wish = search.wish;
  ++search.prospects.rounds;
  search.latest = round.relaxed || search.is_brief || !wish.wanted_end ? wish.latest_end : wish.wanted_end;
  router_.launch({.topic = search.topic, .work = wish.work, .latest = search.latest}, round);
}

void Negotiator::enter(JobId job, Search& search, Phase phase, Seconds span) {
  agenda_.erase({search.due, job});
  asking_ += static_cast<int>(phase == Phase::asking) - static_cast<int>(search.phase == Phase::asking);
  search.phase = phase;
  search.due = here_.now() + span;
  if (phase == Phase::resting || phase == Phase::asking) agenda_.emplace(search.due, job);
}

}  // namespace blomers::federation
