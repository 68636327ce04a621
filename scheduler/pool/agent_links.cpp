#include "scheduler/pool/agent_links.hpp"

#include "core/encoding.hpp"
#include "core/json.hpp"
#include "core/log.hpp"
#include "core/text.hpp"

namespace blomers::pool {
namespace {

/// An agent chooses these, and they end up in plans, logs and terminals.
std::string announced_name(const Json& node, std::string_view key) {
  return printable(utf8_prefix(optional_member<std::string>(node, key).value_or(""), 200));
}

std::vector<Offer> offers_in(const Json& listing) {
  constexpr std::size_t most_nodes = 10'000;
  constexpr std::size_t most_resources = 32;
  const Json& nodes = member(listing, "nodes");
  if (!nodes.is_array() || nodes.size() > most_nodes)
    throw InputError("it did not list from 0 to 10,000 nodes; is it an agent?");
  std::vector<Offer> offers;
  for (const Json& node : nodes) {
    Offer offer{announced_name(node, "id"), announced_name(node, "name"), announced_name(node, "site"),
                string_list_member(node, "resources")};
    if (offer.id.empty() || offer.name.empty() || offer.resources.size() > most_resources)
      throw InputError("it listed a node that is not valid");
    if (!offer.resources.empty()) offers.push_back(std::move(offer));
  }
  return offers;
}

}  // namespace

AgentLinks::AgentLinks(wire::EventLoop& loop, const Clock& clock, Roster& roster, Seconds stale_after)
    : loop_(loop), clock_(clock), roster_(roster), stale_after_(stale_after), sweep_(loop, [this] {
        sweep();
      }) {
  wire::Terms terms = wire::client_terms(&notifications_);
  terms.limits = {.values = 4'000'000};  // a history of 100,000 points has 600,000
  terms_ = std::make_shared<const wire::Terms>(std::move(terms));

  const auto on = [this](const char* name, std::function<void(Agent&, const Json&)> take) {
    notifications_.add(name, wire::Role::reader, "*", [this, take = std::move(take)](const wire::Call& call) {
      if (Agent* agent = sender_of(call)) take(*agent, call.params());
      call.reply_text("{}");
    });
  };
  on("heartbeat", [](Agent&, const Json&) {});
  on("event", [](Agent&, const Json&) {});
  on("nodes", [this](Agent& agent, const Json& params) { take_offers(agent, params); });
  on("report", [this](Agent& agent, const Json& params) {
    roster_.take_report(agent.address, announced_name(params, "id"),
                        required_member<std::string>(params, "resource"), member(params, "report"),
                        clock_.utc());
  });
  sweep_.repeat(Seconds{0.5});
}

void AgentLinks::dial(const wire::Target& target) {
  const std::string address = target.endpoint.to_string();
  const auto [entry, is_new] = agents_.try_emplace(address);
  if (!is_new) return;
  Agent& agent = entry->second;
  agent.address = address;
  agent.link.emplace(
      loop_, target, *terms_,
      wire::Link::Events{.opened = [this, &agent](wire::Connection& opened) { subscribe(agent, opened); },
                         .down = [this, address](const std::string& cause) { lose(address, cause); }});
}

void AgentLinks::adopt(const std::shared_ptr<wire::Connection>& connection, const std::string& part,
                       const std::string& instance) {
  const wire::Credentials& shown = connection->credentials();
  const std::string address =
      fmt::format("enrolled:{}/{}", shown.certificate->key_fingerprint.substr(0, 16), part);
  Agent& agent = agents_[address];
  if (const auto earlier = agent.connection.lock(); earlier && earlier->is_open()) {
    if (agent.instance != instance) {
      const std::string cause = fmt::format(
          "it has the certificate of {}, which is connected from {}; if it is a clone, enrol it again with a "
          "new invitation",
          in_quotes(shown.certificate->name), earlier->credentials().address);
      note_conflict(shown.address, cause);
      throw wire::RpcError(wire::Fault::unavailable, cause);
    }
    earlier->close("it has dialled again");
  }
  conflicts_.erase(shown.address);
  agent.address = address;
  agent.owner = shown.certificate->key_fingerprint;
  agent.instance = instance;
  connection->change_terms(terms_);
  connection->on_close([this, address](const std::string& cause) { lose(address, cause); });
  subscribe(agent, *connection);
}

void AgentLinks::subscribe(Agent& agent, wire::Connection& connection) {
  agent.connection = connection.weak_from_this();
  agent.last_heard = clock_.monotonic();
  agent.patience = stale_after_;
  by_connection_[&connection] = &agent;
  connection.on_close([this, key = &connection](const std::string&) { by_connection_.erase(key); });
  const auto on_answer = [this, key = &connection](Json& result, const std::optional<wire::RpcError>& error) {
    const auto found = by_connection_.find(key);
    if (found == by_connection_.end()) return;
    if (error) return key->close(error->what());
    take_offers(*found->second, result);
  };
  connection.call("subscribe", {{"heartbeat", stale_after_.count() / 3}}, on_answer);
}

void AgentLinks::take_offers(Agent& agent, const Json& listing) {
  const bool was_heard = roster_.is_heard(agent.address);
  const std::shared_ptr<wire::Connection> connection = agent.connection.lock();
  try {
    roster_.hear(agent.address, agent.owner, offers_in(listing));
  } catch (const InputError& error) {
    return connection->close(error.what());
  } catch (const Error& conflict) {
    note_conflict(agent.address, conflict.what());
    return connection->close(conflict.what());
  }
  conflicts_.erase(agent.address);
  if (!was_heard) log::info("agent {} is up", agent.address);
}

AgentLinks::Agent* AgentLinks::sender_of(const wire::Call& call) {
  const auto found = by_connection_.find(call.connection().get());
  if (found == by_connection_.end()) return nullptr;
  found->second->last_heard = clock_.monotonic();
  return found->second;
}

void AgentLinks::lose(const std::string& address, const std::string& cause) {
  if (!agents_.contains(address)) return;
  if (roster_.trouble_with(address).empty()) log::warning("agent {} is down: {}", address, cause);
  roster_.lose(address, cause);
}

void AgentLinks::note_conflict(const std::string& address, const std::string& cause) {
  if (!conflicts_.contains(address)) log::warning("agent {} is refused: {}", address, cause);
  conflicts_[address] = {cause, clock_.monotonic()};
}

void AgentLinks::drop(const std::string& address) {
  if (const auto entry = agents_.extract(address)) {
    if (const auto connection = entry.mapped().connection.lock()) {
      by_connection_.erase(connection.get());
      connection->close("it was removed from the pool");
    }
  }
  conflicts_.erase(address);
  roster_.forget(address);
}

void AgentLinks::sweep() {
  constexpr Seconds conflict_memory{60};
  const Instant now = clock_.monotonic();
  std::erase_if(conflicts_, [&](const auto& entry) { return now - entry.second.noticed > conflict_memory; });
  std::vector<std::pair<std::shared_ptr<wire::Connection>, Seconds>> silent;
  for (const auto& [key, agent] : by_connection_) {
    if (now - agent->last_heard > agent->patience)
      silent.emplace_back(agent->connection.lock(), agent->patience);
  }
  for (const auto& [connection, span] : silent) connection->close("silent for " + format_duration(span));
}

bool AgentLinks::dials(const std::string& address) const {
  const auto found = agents_.find(address);
  return found != agents_.end() && found->second.link;
}

std::shared_ptr<wire::Connection> AgentLinks::connection(const std::string& address) const {
  const auto found = agents_.find(address);
  return found != agents_.end() && roster_.is_heard(address) ? found->second.connection.lock() : nullptr;
}

std::vector<AbsentAgent> AgentLinks::absent() const {
  std::vector<AbsentAgent> absent;
  absent.reserve(conflicts_.size());
  for (const auto& [address, conflict] : conflicts_) absent.push_back({address, conflict.cause, true});
  for (const auto& [address, agent] : agents_) {
    if (!agent.link || roster_.is_heard(address) || conflicts_.contains(address) ||
        !roster_.nodes_of(address).empty())
      continue;
    const std::string trouble = roster_.trouble_with(address);
    absent.push_back({address, trouble.empty() ? "connecting" : trouble});
  }
  return absent;
}

}  // namespace blomers::pool
