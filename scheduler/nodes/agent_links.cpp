#include "scheduler/nodes/agent_links.hpp"

#include "core/encoding.hpp"
#include "core/json.hpp"
#include "core/log.hpp"
#include "core/text.hpp"

namespace blomers::nodes {
namespace {

constexpr Seconds check_period{0.5};

/// An agent chooses these, and they end up in plans, logs and terminals.
std::string announced_name(const Json& node, std::string_view key) {
  return printable(utf8_prefix(optional_member<std::string>(node, key).value_or(""), 200));
}

std::vector<AnnouncedNode> nodes_in(const Json& listing) {
  constexpr std::size_t most_nodes = 10'000;
  constexpr std::size_t most_resources = 32;
  const Json& nodes = member(listing, "nodes");
  if (!nodes.is_array() || nodes.size() > most_nodes)
    throw InputError("it did not list from 0 to 10,000 nodes; is it an agent?");
  std::vector<AnnouncedNode> announced_nodes;
  for (const Json& node : nodes) {
    AnnouncedNode announced{announced_name(node, "id"), announced_name(node, "name"),
                            announced_name(node, "site"), string_list_member(node, "resources")};
    for (std::string& resource : string_list_member(node, "monitored_resources"))
      announced.resources.push_back(std::move(resource));
    // A role from a later version is no permission to give the node work.
    if (const std::string role = announced_name(node, "role"); !role.empty())
      announced.role = role == "compute" ? reports::NodeRole::compute : reports::NodeRole::monitor;
    announced.over_snmp = member(node, "source") == "snmp";
    if (announced.id.empty() || announced.name.empty() || announced.resources.size() > most_resources)
      throw InputError("it listed a node that is not valid");
    if (!announced.resources.empty()) announced_nodes.push_back(std::move(announced));
  }
  return announced_nodes;
}

std::string enrolled_address(const std::string& key_fingerprint, const std::string& part) {
  return fmt::format("enrolled:{}/{}", key_fingerprint.substr(0, 16), part);
}

}  // namespace

AgentLinks::AgentLinks(wire::EventLoop& loop, const Clock& clock, NodeRegistry& registry, Seconds stale_after)
    : loop_(loop), clock_(clock), registry_(registry), stale_after_(stale_after), check_timer_(loop, [this] {
        check_timeouts();
      }) {
  wire::ConnectionOptions options = wire::client_options(&notifications_);
  options.limits = {.values = 4'000'000};  // a history of 100,000 points has 600,000
  options_ = std::make_shared<const wire::ConnectionOptions>(std::move(options));

  const auto on = [this](const char* name, std::function<void(Agent&, const Json&)> apply) {
    notifications_.add(name, wire::Role::reader, "*",
                       [this, apply = std::move(apply)](const wire::Call& call) {
                         if (Agent* agent = sender_of(call)) apply(*agent, call.params());
                         call.reply_text("{}");
                       });
  };
  on("heartbeat", [](Agent&, const Json&) {});
  on("event", [this](Agent& agent, const Json& params) {
    if (on_event_) on_event_(agent.address, params);
  });
  on("nodes", [this](Agent& agent, const Json& params) {
    if (const auto refusal = update_nodes(agent, params)) agent.connection.lock()->close(refusal->what());
  });
  on("owner.changed", [this](Agent& agent, const Json& params) {
    registry_.set_owner_state(agent.address, reports::owner_state_in(params));
  });
  on("report", [this](Agent& agent, const Json& params) {
    registry_.apply_report(agent.address, announced_name(params, "id"),
                           required_member<std::string>(params, "resource"), member(params, "report"),
                           clock_.utc());
  });
  check_timer_.repeat(check_period);
}

void AgentLinks::add_method(std::string name,
                            std::function<void(const std::string&, const wire::Call&)> handler) {
  notifications_.add(std::move(name), wire::Role::reader, "*",
                     [this, handler = std::move(handler)](const wire::Call& call) {
                       if (const Agent* agent = sender_of(call)) handler(agent->address, call);
                     });
}

void AgentLinks::dial(const wire::Target& target) {
  const std::string address = target.endpoint.to_string();
  const auto [entry, is_new] = agents_.try_emplace(address);
  if (!is_new && duplicates_.contains(address)) redial(address);
  if (!is_new) return;
  Agent& agent = entry->second;
  agent.address = address;
  agent.link.emplace(
      loop_, target, *options_,
      wire::Link::Events{.opened = [this, &agent](wire::Connection& opened) { open(agent, opened); },
                         .down = [this, address](const std::string& cause) { agent_down(address, cause); }});
}

void AgentLinks::adopt(const wire::Call& call, const Attachment& attachment) {
  constexpr std::size_t most_parts = 16;
  const std::shared_ptr<wire::Connection> connection = call.connection();
  const wire::Credentials& credentials = connection->credentials();
  if (attachment.copied) return refuse_clone(call, credentials, "but is not on the machine that enrolled");
  const std::string& key = credentials.certificate->key_fingerprint;
  const std::string address = enrolled_address(key, attachment.part);
  if (by_connection_.contains(connection.get()) ||
      (!agents_.contains(address) && adopted_from(key).size() >= most_parts)) {
    throw wire::RpcError(wire::Fault::too_large,
                         fmt::format("a node has at most {} parts, each on its own connection", most_parts));
  }
  Agent& agent = agents_[address];
  if (const auto earlier = agent.connection.lock(); earlier && earlier->is_open()) {
    if (agent.instance != attachment.instance) return check_for_clone(call, *earlier);
    earlier->close("it has dialled again");
  }
  conflicts_.erase(credentials.address);
  agent.address = address;
  agent.owner = key;
  agent.instance = attachment.instance;
  connection->set_options(options_);
  connection->on_close([this, address](const std::string& cause) { agent_down(address, cause); });
  open(agent, *connection, std::make_shared<const wire::Call>(call));
}

/// A machine that lost its power leaves a connection that looks open. Only an answer proves a clone.
void AgentLinks::check_for_clone(const wire::Call& call, wire::Connection& earlier) {
  const auto on_answer = [this, call, &earlier, credentials = call.connection()->credentials()](
                             Json&, const std::optional<wire::RpcError>& error) {
    if (!error)
      return refuse_clone(call, credentials, "which is connected from " + earlier.credentials().address);
    call.fail(wire::Fault::unavailable, "its earlier connection has only now been closed");
    earlier.close("it has started again");
  };
  earlier.call("nodes.list", nullptr, on_answer, std::min(stale_after_, wire::default_call_timeout / 2));
}

void AgentLinks::refuse_clone(const wire::Call& call, const wire::Credentials& credentials,
                              const std::string& evidence) {
  const std::string cause =
      fmt::format("it has the certificate of {}, {}; enrol this clone with \"blomers invite\"",
                  in_quotes(credentials.certificate->name), evidence);
  note_conflict(credentials.address, cause);
  call.fail(wire::Fault::key_refused, cause);
}

void AgentLinks::open(Agent& agent, wire::Connection& connection, const Attaching& attaching) {
  agent.connection = connection.weak_from_this();
  agent.last_heard = clock_.monotonic();
  agent.timeout = stale_after_;
  by_connection_[&connection] = &agent;
  connection.on_close([this, key = &connection](const std::string&) { by_connection_.erase(key); });
  subscribe(connection, attaching, true);
}

void AgentLinks::subscribe(wire::Connection& connection, const Attaching& attaching, bool may_be_duplicate) {
  const auto on_answer = [this, key = &connection, attaching, may_be_duplicate](
                             Json& result, const std::optional<wire::RpcError>& error) {
    const auto found = by_connection_.find(key);
    if (found == by_connection_.end()) return;
    if (error) return key->close(error->what());
    if (!may_be_duplicate || !check_for_duplicate(*found->second, result, attaching))
      take_listing(*found->second, *key, result, attaching);
  };
  connection.call("subscribe", {{"heartbeat", stale_after_.count() / 3}}, on_answer);
}

void AgentLinks::take_listing(Agent& agent, wire::Connection& connection, const Json& listing,
                              const Attaching& attaching) {
  const std::string address = agent.address;
  duplicates_.erase(address);
  if (const std::optional<wire::RpcError> refusal = update_nodes(agent, listing)) {
    if (!attaching) return connection.close(refusal->what());
    attaching->fail(refusal->fault(), refusal->what());
    return connection.finish();
  }
  registry_.set_owner_state(address, reports::owner_state_in(member(listing, "owner")));
  if (attaching) attaching->reply_text("{}");
  for (const auto& observer : up_observers_) observer(address, connection);
}

/// An agent that is dialled and then enrols comes twice. True if this may be such a one; it is then asked,
/// and subscribed to again unless it is left unused.
bool AgentLinks::check_for_duplicate(const Agent& agent, const Json& listing, const Attaching& attaching) {
  std::vector<AnnouncedNode> announced;
  try {
    announced = nodes_in(listing);
  } catch (const InputError&) {
    return false;  // it is refused for that
  }
  const LiveNode* node = announced.empty() ? nullptr : registry_.find(announced.front().id);
  if (node == nullptr) return false;
  if (agent.link) {
    if (!node->owner.empty()) ask_if_enrolled(agent, *node);
    return !node->owner.empty();
  }
  // Where a node's resources are served apart, each process comes twice.
  const auto dialled = std::ranges::find_if(node->endpoints, [&](const auto& entry) {
    const auto& [resource, address] = entry;
    return std::ranges::count(announced.front().resources, resource) > 0 && dials(address) &&
           connection(address);
  });
  if (dialled == node->endpoints.end()) return false;
  ask_if_same_agent(agent, dialled->second, listing, attaching);
  return true;
}

/// A clone has the same ID, but its original does not have this certificate.
void AgentLinks::ask_if_same_agent(const Agent& enrolled, const std::string& dialled, const Json& listing,
                                   const Attaching& attaching) {
  const auto on_status = [this, dialled, listing, attaching, weak = enrolled.connection](
                             Json& status, const std::optional<wire::RpcError>&) {
    const std::shared_ptr<wire::Connection> attached = weak.lock();
    const auto found = by_connection_.find(attached.get());
    if (found == by_connection_.end()) return;
    Agent& agent = *found->second;
    if (member(status, "expires") == unix_seconds(attached->credentials().certificate->valid_until)) {
      registry_.move_agent(dialled, agent.address);
      note_duplicate(dialled, agent.owner);
      redial(dialled);  // which ends what the scheduler watched there
      std::ignore = update_nodes(agent, listing);
    }
    subscribe(*attached, attaching, false);
  };
  connection(dialled)->call("pool.status", nullptr, on_status);
}

void AgentLinks::ask_if_enrolled(const Agent& dialled, const LiveNode& node) {
  const auto on_status = [this, id = node.id, weak = dialled.connection](
                             Json& status, const std::optional<wire::RpcError>&) {
    const std::shared_ptr<wire::Connection> opened = weak.lock();
    const auto found = by_connection_.find(opened.get());
    if (found == by_connection_.end()) return;
    const LiveNode* enrolled = registry_.find(id);
    const auto is_up = [this](const auto& entry) { return registry_.is_up(entry.second); };
    const Json& state = member(status, "state");
    // One that is attached, and not here, is in another pool.
    const bool is_duplicate =
        enrolled != nullptr && !enrolled->owner.empty() &&
        (state == "connecting" || (state == "attached" && std::ranges::any_of(enrolled->endpoints, is_up)));
    if (!is_duplicate) return subscribe(*opened, nullptr, false);
    note_duplicate(found->second->address, enrolled->owner);
    by_connection_.erase(found);
    opened->notify("subscribe", {{"resources", {"software"}}});  // the one that sends least
  };
  dialled.connection.lock()->call("pool.status", nullptr, on_status);
}

void AgentLinks::note_duplicate(const std::string& address, const std::string& key_fingerprint) {
  conflicts_.erase(address);
  if (!duplicates_.insert_or_assign(address, key_fingerprint).second) return;
  log::info("agent {} has enrolled, so that address is no longer needed in --agent or the setting agents",
            address);
  if (on_duplicate_) on_duplicate_(address);
}

void AgentLinks::redial(const std::string& address) {
  const auto found = agents_.find(address);
  if (const auto opened = found != agents_.end() ? found->second.connection.lock() : nullptr)
    opened->close("it is dialled again");
}

std::optional<wire::RpcError> AgentLinks::update_nodes(Agent& agent, const Json& listing) {
  const bool was_up = registry_.is_up(agent.address);
  const auto conflict = [&](wire::Fault fault, const Error& cause) {
    note_conflict(agent.address, cause.what());
    return wire::RpcError(fault, cause.what());
  };
  try {
    registry_.agent_up(agent.address, agent.owner, nodes_in(listing));
  } catch (const InputError& error) {
    return wire::RpcError(wire::Fault::invalid_params, error.what());
  } catch (const NodeIdTaken& error) {
    return conflict(wire::Fault::id_taken, error);
  } catch (const Error& error) {
    return conflict(wire::Fault::forbidden, error);
  }
  conflicts_.erase(agent.address);
  if (!was_up) log::info("agent {} is up", agent.address);
  return std::nullopt;
}

AgentLinks::Agent* AgentLinks::sender_of(const wire::Call& call) {
  const auto found = by_connection_.find(call.connection().get());
  if (found == by_connection_.end()) return nullptr;
  found->second->last_heard = clock_.monotonic();
  return found->second;
}

void AgentLinks::agent_down(const std::string& address, const std::string& cause) {
  if (!agents_.contains(address) || duplicates_.contains(address)) return;
  const bool was_up = registry_.is_up(address);
  if (registry_.last_error(address).empty()) log::warning("agent {} is down: {}", address, cause);
  registry_.agent_down(address, cause);
  if (was_up && on_agent_down_) on_agent_down_(address);
  // It may have left the pool, and then be reached only where it is dialled.
  for (const auto& [dialled, key] : duplicates_) {
    if (key == agents_.at(address).owner) redial(dialled);
  }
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
  duplicates_.erase(address);
  registry_.forget_agent(address);
}

void AgentLinks::check_timeouts() {
  constexpr Seconds conflict_memory{60};
  const Instant now = clock_.monotonic();
  std::erase_if(conflicts_, [&](const auto& entry) { return now - entry.second.noticed > conflict_memory; });
  // While we ourselves were held up, as by a paused machine, what agents said lay unread in the sockets.
  const Seconds held_up = std::max(now - std::exchange(checked_, now) - check_period, Seconds{0});
  std::vector<std::pair<std::shared_ptr<wire::Connection>, Seconds>> unresponsive;
  for (const auto& [key, agent] : by_connection_) {
    agent->last_heard = std::min(agent->last_heard + held_up, now);
    if (now - agent->last_heard > agent->timeout)
      unresponsive.emplace_back(agent->connection.lock(), agent->timeout);
  }
  for (const auto& [connection, span] : unresponsive)
    connection->close("no message for " + format_duration(span));
}

void AgentLinks::announce_rotation() {
  constexpr double renewals_a_second = 100;
  const Json params{{"within", static_cast<double>(agents_.size()) / renewals_a_second}};
  for (const auto& [address, agent] : agents_) {
    if (const auto connection = agent.connection.lock(); connection && !agent.link)
      connection->notify("pool.rotated", params);
  }
}

bool AgentLinks::dials(const std::string& address) const {
  const auto found = agents_.find(address);
  return found != agents_.end() && found->second.link;
}

std::set<std::string> AgentLinks::adopted_from(const std::string& key_fingerprint) const {
  const std::string prefix = enrolled_address(key_fingerprint, "");
  std::set<std::string> addresses;
  for (auto at = agents_.lower_bound(prefix); at != agents_.end() && at->first.starts_with(prefix); ++at)
    addresses.insert(at->first);
  return addresses;
}

std::shared_ptr<wire::Connection> AgentLinks::connection(const std::string& address) const {
  const auto found = agents_.find(address);
  return found != agents_.end() && registry_.is_up(address) ? found->second.connection.lock() : nullptr;
}

std::vector<AbsentAgent> AgentLinks::absent() const {
  std::vector<AbsentAgent> absent;
  absent.reserve(conflicts_.size());
  for (const auto& [address, conflict] : conflicts_) absent.push_back({address, conflict.cause, true});
  for (const auto& [address, agent] : agents_) {
    if (!agent.link || registry_.is_up(address) || conflicts_.contains(address) ||
        duplicates_.contains(address) || !registry_.nodes_of(address).empty())
      continue;
    const std::string error = registry_.last_error(address);
    absent.push_back({address, error.empty() ? "connecting" : error});
  }
  return absent;
}

}  // namespace blomers::nodes
