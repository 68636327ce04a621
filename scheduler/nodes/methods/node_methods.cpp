#include "scheduler/nodes/methods/node_methods.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/encoding.hpp"
#include "core/json.hpp"
#include "core/text.hpp"
#include "scheduler/history/copy_answers.hpp"
#include "scheduler/history/history_copy.hpp"
#include "scheduler/nodes/methods/agent_relay.hpp"
#include "wire/answer_on.hpp"

namespace blomers::service {
namespace {

std::set<std::string> addresses_of(const nodes::LiveNode& node) {
  std::set<std::string> addresses;
  for (const auto& [resource, address] : node.endpoints) addresses.insert(address);
  return addresses;
}

/// One that should have begun already begins now.
db::DrainRow drain_in(const Json& params, Timestamp now) {
  constexpr std::size_t longest_reason = 200;
  const auto time = [&](std::string_view key) {
    const std::optional<double> seconds = optional_member<double>(params, key);
    if (seconds && (*seconds < 0 || *seconds > 2.5e11)) refuse_member(key, "a time in Unix seconds");
    return seconds ? std::optional(from_unix_seconds(*seconds)) : std::nullopt;
  };
  const std::string reason = optional_member<std::string>(params, "reason").value_or("");
  if (reason.size() > longest_reason)
    refuse_member("reason", fmt::format("at most {} bytes", longest_reason));
  db::DrainRow drain{std::max(now, time("from").value_or(now)), time("until"), printable(reason)};
  if (drain.until && *drain.until <= drain.from) {
    throw InputError(fmt::format("the drain would end at {}, which is not after its start at {}",
                                 format_local_time(*drain.until), format_local_time(drain.from)));
  }
  return drain;
}

/// Adds the copy's answer to that of the agents that are up, whose own reports stay as they are.
Json completed(Json known, Json copied) {
  for (const char* key : {"resources", "reports"}) {
    if (!copied.contains(key)) continue;
    for (const auto& [resource, report] : member(known, key).items()) {
      if (member(report, "status") != "absent") copied[key].erase(resource);
    }
  }
  merge_answer(known, std::move(copied));
  return known;
}

}  // namespace

NodeMethods::NodeMethods(wire::Methods& methods, db::NetworkMap& map, GroupCommit& commits,
                         nodes::LivePool& pool, const AccessControl& access_control, AccessMethods& access,
                         AgentChanges& changes, HistoryCopy& copy)
    : map_(map),
      commits_(commits),
      pool_(pool),
      access_control_(access_control),
      access_(access),
      changes_(changes),
      copy_(copy) {
  using enum wire::Role;
  methods.add("nodes.list", reader, "name site software", std::bind_front(&NodeMethods::list, this));
  methods.add("nodes.call", reader, "node method params copy", std::bind_front(&NodeMethods::forward, this));
  methods.add("nodes.add", admin, "agent", std::bind_front(&NodeMethods::add, this));
  methods.add("nodes.remove", admin, "node", std::bind_front(&NodeMethods::remove, this));
  methods.add("nodes.drain", admin, "node from until reason", std::bind_front(&NodeMethods::drain, this));
  methods.add("nodes.resume", admin, "node", std::bind_front(&NodeMethods::resume, this));
  methods.add("nodes.revoke", admin, "node", std::bind_front(&NodeMethods::revoke, this));
  methods.add("pool.attach", unprivileged, "part instance copied",
              std::bind_front(&NodeMethods::attach, this));
  pool.registry().on_report(
      [this](const nodes::LiveNode& node, const reports::FlatReport&) { prepare_listing(node); });
}

void NodeMethods::list(const wire::Call& call) {
  const auto text = [&](std::string_view key) {
    return optional_member<std::string>(call.params(), key).value_or("");
  };
  const SoftwareFilter software = SoftwareFilter::parse(text("software"));
  constexpr int a_minute_of_a_large_pools_reports = 250'000;
  if (text("name").empty()) listings_to_prepare_ = a_minute_of_a_large_pools_reports;
  nodes::NodeListing listing = pool_.listing({text("name"), text("site"), software.name, software.versions});
  constexpr std::size_t quick_to_join = 500;
  if (listing.entries.size() <= quick_to_join) return call.reply_text(listing.text());
  answer_on(joiner_, call,
            [call, large = std::move(listing)](const std::stop_token&) { call.reply_text(large.text()); });
}

/// While someone watches the pool, each entry is written as its report comes. To write thousands at the next
/// request would hold up every other client.
void NodeMethods::prepare_listing(const nodes::LiveNode& node) {
  if (listings_to_prepare_ == 0) return;
  --listings_to_prepare_;
  pool_.listing_of(node);
}

void NodeMethods::forward(const wire::Call& call) {
  const nodes::LiveNode& node = node_named_in(call);
  const auto method = required_member<std::string>(call.params(), "method");
  Json params = member(call.params(), "params");
  if (!params.is_null() && !params.is_object()) refuse_member("params", "an object");
  const bool about_the_node = copy_answers(method);
  if (!about_the_node && method != "settings.get" && method != "settings.set")
    throw InputError(in_quotes(method) + " is not a method that is passed on to agents");
  if (about_the_node) params["node"] = node.id;
  const bool wants_copy = optional_member<bool>(call.params(), "copy").value_or(false);
  const bool is_down = agents_up(node).empty();
  if (about_the_node && (wants_copy || is_down)) return ask_copy(call, method, params, nullptr);
  if (wants_copy) throw InputError("the scheduler keeps no copy of settings");
  if (is_down)
    throw wire::RpcError(wire::Fault::unavailable,
                         fmt::format("the agent of {} is down", in_quotes(node.name)));
  if (method == "settings.set") return change_settings(call, node, params);
  ask_agents(call, node, method, params);
}

void NodeMethods::ask_agents(const wire::Call& call, const nodes::LiveNode& node, const std::string& method,
                             const Json& params) {
  const std::vector<std::string> addresses = agents_up(node);
  const auto on_all = [this, call, method, params, all_are_up = addresses.size() == addresses_of(node).size(),
                       alive = std::weak_ptr(alive_)](const Answers& answers, const Json& merged) {
    // A node that has just died is not yet known to be down.
    const bool lacks_some = answers.unanswered > 0 || (!all_are_up && answers.successes > 0);
    if (lacks_some && copy_answers(method) && !alive.expired())
      return call.attempt([&] { ask_copy(call, method, params, merged); });
    if (answers.successes > 0) return call.reply(merged);
    call.fail(answers.failure->fault(), answers.failure->what());
  };
  const wire::OnAnswer on_answer = gather_answers(addresses.size(), on_all);
  for (const std::string& address : addresses)
    pool_.links().connection(address)->call(method, params, on_answer);
}

void NodeMethods::ask_copy(const wire::Call& call, const std::string& method, const Json& params,
                           const Json& known) {
  const nodes::LiveNode& node = node_named_in(call);
  copy_.query(
      call, node.id,
      [call, known, answer = answer_from_copy(method, params, node, pool_.now())](history::History& history) {
        if (known.is_null()) return call.reply_text(answer(history));
        call.reply(completed(known, parse_json(answer(history))));
      });
}

void NodeMethods::change_settings(const wire::Call& call, const nodes::LiveNode& node, const Json& params) {
  if (call.caller().role != wire::Role::admin)
    throw wire::RpcError(wire::Fault::forbidden, "changing a node's settings needs the role admin");
  const std::string subject =
      fmt::format("{} {}", node.name, utf8_prefix(dump_json(member(params, "settings")), 1000));
  changes_.make(call, {node.id, agents_up(node), "settings.set", "settings.set", subject}, params);
}

std::vector<std::string> NodeMethods::agents_up(const nodes::LiveNode& node) const {
  std::vector<std::string> addresses;
  std::ranges::copy_if(addresses_of(node), std::back_inserter(addresses), [this](const std::string& address) {
    return pool_.links().connection(address) != nullptr;
  });
  return addresses;
}

void NodeMethods::add(const wire::Call& call) {
  const wire::Endpoint endpoint =
      wire::Endpoint::parse(required_member<std::string>(call.params(), "agent"), wire::agent_port);
  const auto write = [this, endpoint] {
    map_.add_agent(endpoint.to_string());
    return endpoint.to_string();
  };
  commits_.commit(call, "nodes.add", write, [this, call, endpoint] {
    restore_removed(pool_.registry().nodes_of(endpoint.to_string()));
    pool_.links().dial({endpoint});
    call.reply_text("{}");
  });
}

void NodeMethods::remove(const wire::Call& call) {
  const auto wanted = required_member<std::string>(call.params(), "node");
  if (pool_.registry().find(wanted) == nullptr && pool_.links().dials(wanted))
    return remove_agent(call, wanted);
  const nodes::LiveNode& node = node_named_in(call);
  db::MappedNode removed = node.mapped();
  removed.admin_state = db::AdminState::removed;
  // An agent that serves no other node need not be dialled any more.
  std::set<std::string> idle = addresses_of(node);
  std::erase_if(idle, [&](const std::string& address) {
    const auto is_other = [&](const nodes::LiveNode* other) {
      return other != &node && other->admin_state != db::AdminState::removed;
    };
    return !pool_.links().dials(address) || std::ranges::any_of(pool_.registry().nodes_of(address), is_other);
  });
  const auto write = [this, removed, idle] {
    map_.save({removed});
    for (const std::string& address : idle) map_.remove_agent(address);
    return removed.name;
  };
  commits_.commit(call, "nodes.remove", write, [this, call, id = removed.id, idle] {
    pool_.registry().set_admin_state(id, db::AdminState::removed);
    for (const std::string& address : idle) pool_.links().drop(address);
    call.reply_text("{}");
  });
}

void NodeMethods::remove_agent(const wire::Call& call, const std::string& address) {
  const auto write = [this, address] {
    map_.remove_agent(address);
    return address;
  };
  commits_.commit(call, "nodes.remove", write, [this, call, address] {
    pool_.links().drop(address);
    call.reply_text("{}");
  });
}

void NodeMethods::drain(const wire::Call& call) {
  constexpr std::size_t most_drains = 100;
  db::MappedNode node = node_named_in(call).mapped();
  const Timestamp now = pool_.now();
  const db::DrainRow added = drain_in(call.params(), now);
  if (added.from <= now && !added.until) node.admin_state = db::AdminState::drained;
  std::erase_if(node.drains, [&](const db::DrainRow& other) {
    return other.until == added.until && (!added.until || std::max(other.from, now) == added.from);
  });
  if (node.drains.size() == most_drains)
    throw InputError(
        fmt::format("a node is limited to {} drains; \"blomers nodes resume\" ends them", most_drains));
  node.drains.insert(std::ranges::upper_bound(node.drains, added.from, {}, &db::DrainRow::from), added);
  std::string remark = added.from > now ? " from " + format_timestamp(added.from) : "";
  if (added.until) remark += " until " + format_timestamp(*added.until);
  save_drains(call, "nodes.drain", node, added.reason.empty() ? remark : remark + ": " + added.reason);
}

void NodeMethods::resume(const wire::Call& call) {
  db::MappedNode node = node_named_in(call).mapped();
  node.admin_state = db::AdminState::active;
  node.drains.clear();
  save_drains(call, "nodes.resume", node, "");
}

void NodeMethods::save_drains(const wire::Call& call, const std::string& action, const db::MappedNode& node,
                              const std::string& remark) {
  const auto write = [this, node, remark] {
    map_.save({node});
    return node.name + remark;
  };
  commits_.commit(call, action, write, [this, call, node] {
    pool_.registry().set_drains(node.id, node.drains);
    pool_.registry().set_admin_state(node.id, node.admin_state);
    pool_.follow_drains();
    call.reply_text("{}");
  });
}

void NodeMethods::revoke(const wire::Call& call) {
  const nodes::LiveNode& node = node_named_in(call);
  if (node.owner.empty())
    throw InputError(in_quotes(node.name) + " did not enrol, so it has no certificate; remove it instead");
  access_.revoke(call, "nodes.revoke", node.owner);
}

void NodeMethods::attach(const wire::Call& call) {
  const std::shared_ptr<wire::Connection> connection = call.connection();
  const db::Grant* grant = access_control_.certificate_grant(connection->credentials());
  if (grant == nullptr || grant->role != node_role) {
    throw wire::RpcError(
        wire::Fault::forbidden,
        "this node's certificate is revoked or expired; enrol it again with \"blomers invite\"");
  }
  const std::string part = printable(utf8_prefix(required_member<std::string>(call.params(), "part"), 100));
  pool_.links().adopt(call, {part, required_member<std::string>(call.params(), "instance"),
                             optional_member<bool>(call.params(), "copied").value_or(false)});
}

void NodeMethods::restore_nodes_of(const std::string& key_fingerprint) {
  restore_removed(pool_.registry().owned_by(key_fingerprint));
}

void NodeMethods::disconnect_agent(const std::string& key_fingerprint) {
  std::set<std::string> addresses = pool_.links().adopted_from(key_fingerprint);
  for (const nodes::LiveNode* node : pool_.registry().owned_by(key_fingerprint))
    addresses.merge(addresses_of(*node));
  for (const std::string& address : addresses) pool_.links().drop(address);
}

void NodeMethods::restore_removed(const std::vector<const nodes::LiveNode*>& nodes) {
  for (const nodes::LiveNode* node : nodes) {
    if (node->admin_state == db::AdminState::removed)
      pool_.registry().set_admin_state(node->id, db::AdminState::active);
  }
}

const nodes::LiveNode& NodeMethods::node_named_in(const wire::Call& call) const {
  const auto wanted = required_member<std::string>(call.params(), "node");
  if (const nodes::LiveNode* node = pool_.registry().find(wanted)) return *node;
  throw wire::RpcError(wire::Fault::not_found,
                       fmt::format("there is no node {}; \"blomers nodes\" lists them", in_quotes(wanted)));
}

}  // namespace blomers::service
