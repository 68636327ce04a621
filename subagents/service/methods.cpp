#include "subagents/service/methods.hpp"

#include <fmt/core.h>

#include "core/json.hpp"
#include "core/text.hpp"
#include "db/history/answers/answers.hpp"
#include "reports/formats/event_json.hpp"
#include "reports/formats/prometheus.hpp"
#include "subagents/service/replies.hpp"

namespace blomers::agent {
namespace {

using wire::Call;

const Node& chosen_node(const MethodContext& context, const Call& call) {
  const Nodes& nodes = context.deployer.nodes();
  const auto wanted = optional_member<std::string>(call.params(), "node");
  if (!wanted) return *nodes.front();
  for (const auto field : {&reports::NodeIdentity::id, &reports::NodeIdentity::name}) {
    for (const auto& node : nodes) {
      if (node->identity.*field == *wanted) return *node;
    }
  }
  throw wire::RpcError(wire::Fault::not_found, "this agent serves no node " + in_quotes(*wanted));
}

std::vector<reports::Resource> chosen_resources(const Call& call) {
  std::vector<reports::Resource> resources;
  for (const std::string& name : string_list_member(call.params(), "resources")) {
    const reports::Resource resource = reports::parse_resource(name);
    if (std::ranges::count(resources, resource) == 0) resources.push_back(resource);
  }
  return resources;
}

void serve_nodes(const MethodContext& context, const Call& call) {
  call.reply_text(nodes_reply(context.deployer.nodes(), context.owner_state()));
}

void serve_snapshot(const MethodContext& context, const Call& call) {
  call.reply_text(snapshot_reply(chosen_node(context, call), chosen_resources(call),
                                 context.history_worker.health(), context.deployer.agentx_error()));
}

void serve_subscribe(const MethodContext& context, const Call& call) {
  Subscription subscription{.resources = chosen_resources(call)};
  if (!member(call.params(), "node").is_null()) subscription.node = chosen_node(context, call).identity.id;
  if (const auto period = number_member_between(call.params(), "heartbeat", 0.1, 3600))
    subscription.heartbeat = Seconds{*period};
  serve_nodes(context, call);
  if (const auto connection = call.connection())
    context.subscribers.add(connection, std::move(subscription), context.deployer.nodes());
}

void serve_statistics(const MethodContext& context, const Call& call) {
  const std::string format = to_lower(optional_member<std::string>(call.params(), "format").value_or("json"));
  if (format != "json" && format != "xml") refuse_member("format", R"("json" or "xml")");
  call.reply_text(statistics_reply(chosen_node(context, call), chosen_resources(call), format == "xml"));
}

void serve_from_history(const MethodContext& context, const Call& call, const history::Method& method) {
  const history::Answer answer =
      method.prepare(call.params(), chosen_node(context, call).identity, system_clock().utc());
  const bool queued = context.history_worker.submit_query(
      [call, answer](history::History& history) { call.attempt([&] { call.reply_text(answer(history)); }); });
  if (!queued) call.fail(wire::Fault::unavailable, "too many queries are waiting for the history; try again");
}

void serve_settings(const MethodContext& context, const Call& call) {
  chosen_node(context, call);
  call.reply_text(settings_reply(context.configuration));
}

std::string setting_text(const std::string& key, const Json& value) {
  if (value.is_structured() || value.is_null())
    refuse_member(key, "text, a number, true, false or a list of these");
  return value.is_string() ? value.get<std::string>() : dump_json(value);
}

void serve_change(const MethodContext& context, const Call& call) {
  chosen_node(context, call);
  const Json& wanted = member(call.params(), "settings");
  if (!wanted.is_object()) refuse_member("settings", "an object of keys and values");
  Changes changes;
  for (const auto& [key, value] : wanted.items()) {
    auto& text = changes[settings::normal_key(key)];
    if (value.is_array()) {
      text.emplace();
      for (const Json& entry : value)
        text->append(text->empty() ? "" : ", ").append(setting_text(key, entry));
    } else if (!value.is_null()) {
      text = setting_text(key, value);
    }
  }
  context.configuration.set(changes);
  call.reply_text(settings_reply(context.configuration));
}

http::Response metrics_page(const MethodContext& context) {
  reports::PrometheusPage page;
  for (const auto& node : context.deployer.nodes()) page.add(node->identity, node->latest.snapshot());
  const history::StoreHealth store = context.history_worker.health();
  page.add("blomers_history_up", "Whether samples can be written to disk", store.error.empty() ? 1 : 0);
  page.add("blomers_history_size_bytes", "Size of the history", static_cast<double>(store.size.count));
  return {.content_type = std::string(reports::PrometheusPage::content_type), .body = page.take_text()};
}

}  // namespace

wire::Methods make_methods(MethodContext context) {
  wire::Methods methods;
  const auto add = [&](const char* name, wire::Role role, std::string_view params, auto serve) {
    methods.add(name, role, params, [context, serve](const Call& call) { serve(context, call); });
  };
  constexpr auto reader = wire::Role::reader;
  add("nodes.list", reader, "", serve_nodes);
  add("snapshot", reader, "node resources", serve_snapshot);
  add("subscribe", reader, "node resources heartbeat", serve_subscribe);
  add("statistics", reader, "node resources format", serve_statistics);
  for (const history::Method& method : history::methods()) {
    methods.add(std::string(method.name), reader, method.params,
                [context, &method](const Call& call) { serve_from_history(context, call, method); });
  }
  add("settings.get", reader, "node", serve_settings);
  add("settings.set", wire::Role::admin, "node settings", serve_change);
  methods.add_page("/metrics", reader, [context] { return metrics_page(context); });
  methods.set_identity_hint("; use control.sock in the agent's state folder, as root or as the agent's user");
  return methods;
}

}  // namespace blomers::agent
