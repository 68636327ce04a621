#include "scheduler/standby/pairing/pair_publisher.hpp"

#include <algorithm>
#include <utility>

#include "core/json.hpp"

namespace blomers::standby {
namespace {

std::optional<wire::SchedulerPair> published_pair(const std::optional<PairRecord>& record) {
  if (!record || !record->peer) return std::nullopt;
  wire::SchedulerPair pair{record->pair,
                           record->term,
                           record->proof_of(record->term),
                           record->automatic,
                           {record->self, *record->peer}};
  if (!record->is_primary) std::ranges::reverse(pair.members);
  return pair;
}

}  // namespace

PairPublisher::PairPublisher(wire::Methods& methods, std::function<void(std::int64_t)> on_later_term)
    : on_later_term_(std::move(on_later_term)) {
  methods.add(std::string(wire::schedulers_method), wire::Role::unprivileged, "watch term proof",
              std::bind_front(&PairPublisher::answer, this));
}

void PairPublisher::publish(State state) {
  if (state == state_) return;
  const bool had_primary = std::exchange(state_, std::move(state)).has_primary;
  std::optional<wire::SchedulerPair> pair = published_pair(state_.record);
  if (pair == pair_ && had_primary == state_.has_primary) return;
  pair_ = std::move(pair);
  for (const auto& watcher : watchers()) watcher->notify(wire::schedulers_method, describe(*watcher));
}

std::vector<std::shared_ptr<wire::Connection>> PairPublisher::watchers() {
  std::vector<std::shared_ptr<wire::Connection>> open;
  for (const auto& watcher : watchers_) {
    if (auto connection = watcher.lock(); connection && connection->is_open())
      open.push_back(std::move(connection));
  }
  // A connection may have asked more than once.
  std::ranges::sort(open);
  open.erase(std::unique(open.begin(), open.end()), open.end());
  watchers_.assign(open.begin(), open.end());
  prune_at_ = 2 * open.size() + 64;
  return open;
}

void PairPublisher::answer(const wire::Call& call) {
  const std::shared_ptr<wire::Connection> connection = call.connection();
  if (!connection) return;
  const std::int64_t term = optional_member<std::int64_t>(call.params(), "term").value_or(0);
  if (state_.record && term > state_.record->term &&
      optional_member<std::string>(call.params(), "proof") == state_.record->proof_of(term))
    on_later_term_(term);
  if (optional_member<bool>(call.params(), "watch").value_or(false)) watchers_.push_back(connection);
  if (watchers_.size() > prune_at_) watchers();
  call.reply(describe(*connection));
}

Json PairPublisher::describe(const wire::Connection& to) const {
  Json json{{"role", state_.is_serving ? "primary" : "standby"}, {"has_primary", state_.has_primary}};
  // An agent has a certificate, but no role.
  if (!state_.record || (!to.credentials().certificate && to.caller().role == wire::Role::unprivileged))
    return json;
  json["member"] = state_.record->self.id;
  if (!pair_) return json;
  wire::SchedulerPair pair = *pair_;
  for (Member& each : pair.members) {
    if (!to.credentials().uid) each.socket.clear();
  }
  json["pair"] = pair.to_json();
  return json;
}

}  // namespace blomers::standby
