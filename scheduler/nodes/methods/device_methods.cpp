#include "scheduler/nodes/methods/device_methods.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/encoding.hpp"
#include "core/json.hpp"
#include "core/process/system.hpp"
#include "core/text.hpp"
#include "scheduler/nodes/down_cause.hpp"

namespace blomers::service {
namespace {

using nodes::LiveNode;

/// Longer than an agent's longest probe.
constexpr Seconds device_probe_timeout{80};
constexpr Seconds device_listing_timeout{10};

/// An agent, as one that polls or could poll devices.
struct PollingAgent {
  std::string address;
  const LiveNode* machine = nullptr;     ///< null if it serves a device in place of its machine
  std::vector<const LiveNode*> devices;  ///< removed ones too, since it still polls them
};

/// Of several agents that share a node, the one that measures its processors polls.
const std::string& main_address(const LiveNode& node) {
  const auto cpu = node.endpoints.find("cpu");
  return cpu != node.endpoints.end() ? cpu->second : node.endpoints.begin()->second;
}

std::vector<PollingAgent> polling_agents(const nodes::NodeRegistry& registry) {
  std::set<std::string> addresses;
  std::vector<PollingAgent> agents;
  for (const LiveNode* listed : registry.nodes()) {
    if (listed->endpoints.empty() || !addresses.insert(main_address(*listed)).second) continue;
    PollingAgent& agent = agents.emplace_back(PollingAgent{main_address(*listed)});
    for (const LiveNode* node : registry.nodes_of(agent.address)) {
      if (node->over_snmp) agent.devices.push_back(node);
      if (!node->over_snmp && agent.machine == nullptr) agent.machine = node;
    }
  }
  return agents;
}

/// The only agent; or that of this machine; or the only one that polls devices already.
PollingAgent default_agent(std::vector<PollingAgent> agents) {
  std::erase_if(agents, [](const PollingAgent& agent) { return agent.machine == nullptr; });
  if (agents.empty())
    throw InputError(
        "a device is polled by an agent, and the pool has none; enrol one with \"blomers invite\"");
  const std::string own_name = host_name();
  const std::vector<std::function<bool(const PollingAgent&)>> preferences{
      [](const PollingAgent&) { return true; },
      [&](const PollingAgent& agent) { return agent.machine->name == own_name; },
      [](const PollingAgent& agent) { return has_loopback_agent(*agent.machine); },
      [](const PollingAgent& agent) { return !agent.devices.empty(); }};
  for (const auto& prefers : preferences) {
    if (std::ranges::count_if(agents, prefers) == 1) return *std::ranges::find_if(agents, prefers);
  }
  constexpr std::size_t most_named = 5;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(agents.size(), most_named); ++i)
    names.push_back(agents[i].machine->name);
  throw InputError(fmt::format("say with --via which node's agent is to poll: {}{}", fmt::join(names, ", "),
                               agents.size() > most_named ? ", ..." : ""));
}

PollingAgent chosen_agent(const nodes::NodeRegistry& registry, const Json& params) {
  const std::string via = optional_member<std::string>(params, "via").value_or("");
  if (via.empty()) return default_agent(polling_agents(registry));
  const LiveNode* node = registry.find(via);
  if (node == nullptr || node->endpoints.empty()) {
    throw wire::RpcError(wire::Fault::not_found,
                         fmt::format("there is no node {}; \"blomers nodes\" lists them", in_quotes(via)));
  }
  if (node->over_snmp) throw InputError(in_quotes(via) + " is a device; name a node that runs an agent");
  return {main_address(*node), node};
}

/// Its one device is the one that `params` name.
PollingAgent agent_of_device(const nodes::NodeRegistry& registry, const Json& params) {
  const auto wanted = required_member<std::string>(params, "name");
  for (PollingAgent& agent : polling_agents(registry)) {
    const auto found = std::ranges::find_if(
        agent.devices, [&](const LiveNode* node) { return node->name == wanted || node->id == wanted; });
    if (found != agent.devices.end()) return {agent.address, agent.machine, {*found}};
  }
  throw wire::RpcError(
      wire::Fault::not_found,
      fmt::format("there is no device {}; \"blomers devices\" lists them", in_quotes(wanted)));
}

/// For the audit log. Only these members are read, so no secret can get there.
std::string device_subject(const Json& params, const LiveNode* polled, const LiveNode* machine) {
  const auto text = [&](std::string_view key) {
    return printable(utf8_prefix(optional_member<std::string>(params, key).value_or(""), 200));
  };
  std::string subject = polled != nullptr ? polled->name : text("address") + text("range");
  if (const auto offset = optional_member<std::size_t>(params, "offset"))
    subject += fmt::format(" from {}", *offset);
  if (!text("role").empty()) subject += " (" + text("role") + ')';
  return machine != nullptr ? subject + " via " + machine->name : subject;
}

/// What the scheduler itself knows, for an agent that is down or of an earlier version.
Json known_of_device(const LiveNode& node, const nodes::NodeRegistry& registry) {
  const std::string cause = down_cause(node, registry);
  Json json{
      {"id", node.id}, {"name", node.name}, {"site", node.site}, {"status", cause.empty() ? "ok" : "down"}};
  if (node.role != reports::NodeRole::unstated) json["role"] = name_of(node.role);
  if (!cause.empty())
    json["error"] = registry.is_up(main_address(node)) ? cause : "its agent is down: " + cause;
  if (node.admin_state == db::AdminState::removed) {
    json["status"] = "removed";
    json["error"] = "it is out of the pool but still polled; \"blomers devices remove\" stops that";
  }
  return json;
}

/// Gathers the agents' answers to "devices.list".
struct DeviceListing {
  wire::Call call;
  std::map<std::string, Json> by_id;
  std::size_t awaited = 1;

  /// The pool's name for a device counts, since two agents may use the same one.
  void add(const Json& result) {
    for (const Json& device : member(result, "devices")) {
      const auto known = member(device, "id").is_string() ? by_id.find(device.value("id", "")) : by_id.end();
      if (known == by_id.end()) continue;
      Json merged = device;
      merged["name"] = member(known->second, "name");
      if (known->second.contains("via")) merged["via"] = member(known->second, "via");
      if (member(known->second, "status") == "removed") merged.update(known->second);
      known->second = std::move(merged);
    }
  }

  void count_answer() {
    --awaited;
    if (awaited > 0) return;
    std::vector<Json> devices;
    devices.reserve(by_id.size());
    for (auto& [id, device] : by_id) devices.push_back(std::move(device));
    std::ranges::sort(devices, {}, [](const Json& device) { return device.value("name", ""); });
    call.reply({{"devices", devices}});
  }
};

void list_devices(nodes::LivePool& pool, const wire::Call& call) {
  const auto listing = std::make_shared<DeviceListing>(DeviceListing{call});
  for (const PollingAgent& agent : polling_agents(pool.registry())) {
    for (const LiveNode* node : agent.devices) {
      Json& json = listing->by_id[node->id] = known_of_device(*node, pool.registry());
      if (agent.machine != nullptr) json["via"] = agent.machine->name;
    }
    const std::shared_ptr<wire::Connection> connection = pool.links().connection(agent.address);
    if (agent.devices.empty() || !connection) continue;
    ++listing->awaited;
    const auto on_answer = [listing](Json& result, const std::optional<wire::RpcError>& /*error*/) {
      listing->add(result);
      listing->count_answer();
    };
    connection->call("devices.list", nullptr, on_answer, device_listing_timeout);
  }
  listing->count_answer();
}

using OnResult = decltype(AgentChange::on_result);

/// The agent may have named the device, and the pool may have had that name already.
void name_as_in_pool(const nodes::NodeRegistry& registry, Json& added, std::string& subject) {
  if (const LiveNode* node = registry.find(added.value("id", ""))) added["name"] = node->name;
  subject += " as " + printable(utf8_prefix(added.value("name", ""), 200));
}

/// `method` is the agent's, and has the name of the scheduler's.
void pass_to_agent(nodes::LivePool& pool, AgentChanges& changes, const std::string& method,
                   const wire::Call& call) {
  const nodes::NodeRegistry& registry = pool.registry();
  Json params = call.params().is_null() ? Json::object() : call.params();
  const std::string name = optional_member<std::string>(params, "name").value_or("");
  const bool is_new = method == "devices.add";
  if (is_new && registry.find(name) != nullptr)
    throw InputError("there is already a node named " + in_quotes(name));

  const bool is_polled = method == "devices.remove" || (!is_new && !name.empty());
  const PollingAgent agent = is_polled ? agent_of_device(registry, params) : chosen_agent(registry, params);
  const LiveNode& node = is_polled ? *agent.devices.front() : *agent.machine;
  if (!registry.is_up(agent.address)) {
    throw wire::RpcError(wire::Fault::unavailable,
                         fmt::format("the agent of {} is down", in_quotes(node.name)));
  }
  const std::string subject = device_subject(params, is_polled ? &node : nullptr, agent.machine);
  if (is_polled) params["name"] = node.id;
  params.erase("via");
  changes.make(
      call,
      {.node = node.id,
       .addresses = {agent.address},
       .method = method,
       .action = method == "devices.test" ? "" : method,
       .subject = subject,
       .timeout = device_probe_timeout,
       .on_result = is_new ? OnResult(std::bind_front(name_as_in_pool, std::cref(registry))) : nullptr},
      params);
}

}  // namespace

void add_device_methods(wire::Methods& methods, nodes::LivePool& pool, AgentChanges& changes) {
  const auto pass_on = [&](const std::string& method, const std::string& params) {
    methods.add(method, wire::Role::admin, params, [&pool, &changes, method](const wire::Call& call) {
      pass_to_agent(pool, changes, method, call);
    });
  };
  const std::string login =
      " via version community user auth_protocol auth_password privacy_protocol privacy_password context "
      "timeout "
      "retries";
  methods.add("devices.list", wire::Role::reader, "",
              [&pool](const wire::Call& call) { list_devices(pool, call); });
  pass_on("devices.add", "address name site role interval force" + login);
  pass_on("devices.test", "address name" + login);
  pass_on("devices.remove", "name");
  pass_on("devices.discover", "range port rate offset" + login);
}

}  // namespace blomers::service
