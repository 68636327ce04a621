#include "scheduler/execution/node_agents.hpp"

#include <algorithm>
#include <utility>

namespace blomers::service {
namespace {

/// Of attempts in one message to an agent, which takes no more than 1 MiB.
constexpr std::size_t most_at_once = 2000;

}  // namespace

NodeAgents::NodeAgents(const Clock& clock, const nodes::NodeRegistry& registry, Attempts& attempts,
                       std::function<void()> changed)
    : clock_(clock), registry_(registry), attempts_(attempts), changed_(std::move(changed)) {
  attempts.observe_closing([this](const Attempt& attempt) {
    const auto agent =
        attempt.agent_has_entry ? agents_.find(address_of(attempt.nodes.front())) : agents_.end();
    if (agent != agents_.end()) agent->second.closed.push_back({attempt.user, attempt.stem()});
  });
}

void NodeAgents::attach(const std::string& address, NodeAgent agent) {
  detach(address);
  agents_[address] = {std::move(agent), clock_.monotonic()};
}

void NodeAgents::detach(const std::string& address) {
  if (agents_.erase(address) == 0) return;
  for (auto& [id, attempt] : attempts_.all()) {
    if (!attempt.agent_has_entry || address_of(attempt.nodes.front()) != address) continue;
    attempt.agent_has_entry = false;
    if (attempt.presence == Presence::gone) continue;
    attempt.presence = Presence::unknown;
    attempt.presence_since = clock_.monotonic();
  }
}

std::vector<AttemptName> NodeAgents::report(const std::string& address,
                                            const std::vector<AgentReport>& reports) {
  const auto agent = agents_.find(address);
  if (agent == agents_.end()) return {};
  std::vector<AttemptName>& closed = agent->second.closed;
  for (const auto& [name, presence, report] : reports) {
    Attempt* attempt = attempts_.find_open(name.user, name.stem);
    if (attempt == nullptr) {
      closed.push_back(name);
    } else if (address_of(attempt->nodes.front()) == address) {
      attempts_.take_agent_report(*attempt, presence, report);
    }
  }
  const auto first = closed.end() - static_cast<std::ptrdiff_t>(std::min(closed.size(), 2 * most_at_once));
  std::vector<AttemptName> taken(first, closed.end());
  closed.erase(first, closed.end());
  return taken;
}

/// That of the agent which measures the node's processors, from the node itself.
std::string NodeAgents::address_of(const std::string& node) const {
  const nodes::LiveNode* live = registry_.find(node);
  return live != nullptr && !live->over_snmp && live->endpoints.contains("cpu") ? live->endpoints.at("cpu")
                                                                                : "";
}

std::optional<orders::AgentAddress> NodeAgents::address_for(const std::string& node,
                                                            const std::string& user) const {
  const auto agent = agents_.find(address_of(node));
  if (agent == agents_.end()) return std::nullopt;
  return orders::AgentAddress{agent->second.socket, agent->second.epoch, user};
}

std::optional<Instant> NodeAgents::attached_since(const std::string& node) const {
  const auto agent = agents_.find(address_of(node));
  return agent != agents_.end() ? std::optional(agent->second.since) : std::nullopt;
}

void NodeAgents::revoke(const std::vector<AttemptId>& ids) {
  std::map<std::string, std::pair<std::vector<AttemptId>, std::vector<NodeAgent::Revocation>>> by_agent;
  for (const AttemptId id : ids) {
    Attempt& attempt = attempts_.all().at(id);
    if (!attempt.agent || !attempt.order_sent) {
      attempts_.take_back(attempt);
      continue;
    }
    const std::string address = address_of(attempt.nodes.front());
    if (!agents_.contains(address)) continue;
    auto& [asked, revocations] = by_agent[address];
    if (asked.size() == most_at_once) continue;  // the rest come up again within a second
    attempt.revoking = true;
    asked.push_back(id);
    revocations.push_back({{attempt.user, attempt.stem()}, attempt.agent->epoch});
  }
  for (const auto& [address, batch] : by_agent) {
    agents_.at(address).revoke(
        batch.second, [this, to = address, asked = batch.first](const std::vector<std::string>& stems,
                                                                const std::string& epoch) {
          if (const auto agent = agents_.find(to); agent != agents_.end() && !epoch.empty())
            agent->second.epoch = epoch;
          take_revocations(asked, stems);
        });
  }
}

void NodeAgents::take_revocations(const std::vector<AttemptId>& asked,
                                  const std::vector<std::string>& stems) {
  const std::set revoked(stems.begin(), stems.end());
  for (const AttemptId id : asked) {
    const auto open = attempts_.all().find(id);
    if (open == attempts_.all().end()) continue;
    Attempt& attempt = open->second;
    attempt.revoking = false;
    // A claim that has come meanwhile wins.
    if (attempt.revocable && revoked.contains(attempt.stem())) attempts_.take_back(attempt);
  }
  changed_();
}

void NodeAgents::stop(Attempt& attempt) {
  const auto agent = agents_.find(address_of(attempt.nodes.front()));
  if (agent != agents_.end() && !std::exchange(attempt.stop_sent_to_agent, true))
    agent->second.stop({attempt.user, attempt.stem()});
}

}  // namespace blomers::service
