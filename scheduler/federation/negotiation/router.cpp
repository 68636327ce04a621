#include "scheduler/federation/negotiation/router.hpp"

namespace blomers::federation {
namespace {

constexpr std::size_t max_seen = 4096;
constexpr std::size_t max_kinds = 256;
constexpr std::size_t max_providers = 4;
/// Fewer than a first round's fanout, so that each search also looks somewhere new.
constexpr std::size_t providers_asked = 2;
constexpr Seconds time_between_floods{600};

}  // namespace

void Router::launch(Query query, const Round& round) {
  query.serial = context_.random.next();
  query.origin = context_.self;
  query.hop_limit = round.hop_limit;
  query.fanout = round.fanout;
  query.always_forward = round.always_forward;
  if (round.fanout == all_neighbours && !query.survey && context_.strategy.learn) {
    // Many jobs that nobody can run must not each flood the federation.
    Instant& next_flood = history_for(query.work.kind).next_flood;
    if (context_.now() < next_flood) {
      query.fanout = 1;
    } else {
      next_flood = context_.now() + time_between_floods;
    }
  }
  is_new(query);
  spread(std::move(query), round.first_fanout, context_.self.id);
}

bool Router::is_new(const Query& query) {
  if (!seen_.insert(query.serial).second) return false;
  seen_in_order_.push_back(query.serial);
  if (seen_in_order_.size() > max_seen) {
    seen_.erase(seen_in_order_.front());
    seen_in_order_.pop_front();
  }
  return true;
}

void Router::forward(Query query, const SiteId& from) {
  const int fanout = query.fanout;
  if (query.hops < std::min(query.hop_limit, max_hops)) spread(std::move(query), fanout, from);
}

void Router::spread(Query query, int fanout, const SiteId& from) {
  std::vector<const Contact*> targets;
  const auto add = [&](const Contact& site) {
    const bool listed =
        std::ranges::any_of(targets, [&](const Contact* target) { return target->id == site.id; });
    if (!listed && site.id != from && site.id != query.origin.id) targets.push_back(&site);
  };
  if (const auto history = history_.find(query.work.kind); history != history_.end() && !query.survey) {
    for (const Contact& provider : history->second.providers) {
      if (targets.size() < providers_asked) add(provider);
    }
  }
  std::vector<const Contact*> neighbours;
  for (const Overlay::Neighbour& known : overlay_.neighbours()) neighbours.push_back(&known.contact);
  context_.random.shuffle(neighbours);
  for (const Contact* site : neighbours) add(*site);
  targets.resize(std::min(targets.size(), static_cast<std::size_t>(std::max(fanout, 0))));

  ++query.hops;
  const Message message = std::move(query);
  for (const Contact* site : targets) context_.transport.send(*site, message);
}

void Router::learn(const std::string& kind, const Contact& site) {
  if (!context_.strategy.learn) return;
  KindHistory& history = history_for(kind);
  std::erase_if(history.providers, [&](const Contact& provider) { return provider.id == site.id; });
  history.providers.push_front(site);
  if (history.providers.size() > max_providers) history.providers.pop_back();
}

Router::KindHistory& Router::history_for(const std::string& kind) {
  if (history_.size() >= max_kinds && !history_.contains(kind))
    history_.erase(
        std::ranges::min_element(history_, {}, [](const auto& entry) { return entry.second.last_used; }));
  KindHistory& history = history_[kind];
  history.last_used = context_.now();
  return history;
}

void Router::unlearn(const std::string& kind) {
  const auto history = history_.find(kind);
  if (history == history_.end()) return;
  std::deque<Contact>& providers = history->second.providers;
  for (std::size_t i = 0; i < providers_asked && !providers.empty(); ++i) providers.pop_front();
}

}  // namespace blomers::federation
