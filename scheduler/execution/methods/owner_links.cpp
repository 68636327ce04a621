#include "scheduler/execution/methods/owner_links.hpp"

#include "core/json.hpp"
#include "scheduler/execution/owner_rules.hpp"

namespace blomers::service {

OwnerLinks::OwnerLinks(wire::EventLoop& loop, const Clock& clock, nodes::LivePool& pool)
    : clock_(clock),
      pool_(pool),
      refresh_soon_(loop, [this] { refresh(); }),
      refresh_hourly_(loop, [this] { refresh(); }) {
  refresh_hourly_.repeat(std::chrono::hours{1});
  pool.observe_membership([this] {
    if (!refresh_soon_.pending()) refresh_soon_.start(Seconds{0.2});
  });
}

void OwnerLinks::attach(const std::string& address, wire::Connection& connection) {
  send(address, agents_[address] = {connection.weak_from_this(), hours_at(address)});
}

model::WeeklyHours OwnerLinks::hours_at(const std::string& address) const {
  for (const nodes::LiveNode* node : pool_.registry().nodes_of(address)) {
    const model::NodeEntry* entry = pool_.entry_for(node->name);
    if (entry != nullptr && !node->over_snmp) return entry->rules.hours;
  }
  return {};
}

void OwnerLinks::send(const std::string& address, Agent& agent) {
  const std::shared_ptr<wire::Connection> connection = agent.connection.lock();
  if (!connection) return;
  agent.sent = clock_.monotonic();
  Json closed = Json::array();
  for (const auto& [begin, end] : closed_periods(agent.hours, clock_.utc(), std::chrono::days{14}))
    closed.push_back({{"from", unix_seconds(begin)}, {"until", unix_seconds(end)}});
  connection->call("owner.watch", {{"closed", std::move(closed)}},
                   [&pool = pool_, address](Json& state, const std::optional<wire::RpcError>& error) {
                     if (!error) pool.registry().set_owner_state(address, reports::owner_state_in(state));
                   });
}

void OwnerLinks::refresh() {
  std::erase_if(agents_, [](const auto& entry) { return entry.second.connection.expired(); });
  for (auto& [address, agent] : agents_) {
    const model::WeeklyHours hours = hours_at(address);
    const bool runs_out = !hours.always() && clock_.monotonic() - agent.sent > std::chrono::hours{12};
    if (std::exchange(agent.hours, hours) != hours || runs_out) send(address, agent);
  }
}

}  // namespace blomers::service
