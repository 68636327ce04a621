#include "scheduler/standby/relay.hpp"

#include <utility>

#include "core/json.hpp"

namespace blomers::standby {
namespace {

/// The client has a time-out of its own.
constexpr Seconds longest_relayed_call{86400};

/// The primary judges tokens and certificates itself, so that a revocation holds at once.
Json relay_params(const wire::Connection& client, bool primary_is_local) {
  const wire::Credentials& shown = client.credentials();
  const wire::Caller caller = client.caller();
  Json params{{"address", shown.address},
              {"local", shown.local && primary_is_local},
              {"token", shown.token},
              {"user", caller.user},
              {"role", name_of(caller.role)}};
  if (const std::optional<tls::Holder>& holder = shown.certificate) {
    params["certificate"] = {{"kind", name_of(holder->kind)},
                             {"name", holder->name},
                             {"public_key", holder->public_key},
                             {"valid_from", unix_seconds(holder->valid_from)},
                             {"valid_until", unix_seconds(holder->valid_until)}};
  }
  return params;
}

tls::Holder relayed_holder(const Json& json) {
  tls::Holder holder{.name = required_member<std::string>(json, "name"),
                     .public_key = required_member<std::string>(json, "public_key"),
                     .valid_from = from_unix_seconds(required_member<double>(json, "valid_from")),
                     .valid_until = from_unix_seconds(required_member<double>(json, "valid_until"))};
  holder.key_fingerprint = tls::fingerprint_of_key(holder.public_key);
  for (const tls::Kind kind : {tls::Kind::node, tls::Kind::site}) {
    if (required_member<std::string>(json, "kind") == name_of(kind)) holder.kind = kind;
  }
  return holder;
}

/// `lost` is called in place of an answer if the connection closes first.
void pass_on(wire::Connection& to, const std::string& method, const wire::Call& call,
             const std::function<void()>& lost) {
  if (call.is_notification()) return to.notify(method, call.params());
  const auto answered = [&to, call, lost](Json& result, const std::optional<wire::RpcError>& error) {
    if (!to.is_open()) return lost();
    error ? call.fail(error->fault(), error->what()) : call.reply(result);
  };
  to.call(method, call.params(), answered, longest_relayed_call);
}

}  // namespace

Relay::Relay(wire::EventLoop& loop, Orphaned orphaned)
    : loop_(loop), orphaned_(std::move(orphaned)), sweep_(loop, [this] {
        for (auto next = routes_.begin(); next != routes_.end();)
          next = next->second->is_over ? routes_.erase(next) : std::next(next);
        ended_.clear();
      }) {}

void Relay::forward(const wire::Target& primary, const std::string& method, const wire::Call& call) {
  const std::shared_ptr<wire::Connection> client = call.connection();
  if (!client) return;
  std::unique_ptr<Route>& route = routes_[client.get()];
  if (route && (route->is_over || route->token != client->credentials().token)) {
    route->client.reset();
    end(*route);
    ended_.push_back(std::exchange(route, nullptr));
  }
  if (!route) {
    route = std::make_unique<Route>();
    open(*route, primary, *client);
  }
  if (route->is_ready) return send(*route, method, call);
  route->waiting.emplace_back(method, call);
}

void Relay::hang_up() {
  for (const auto& [client, route] : routes_) end(*route);
}

void Relay::open(Route& route, const wire::Target& primary, wire::Connection& client) {
  route.client = client.weak_from_this();
  route.token = client.credentials().token;
  route.to_client.set_fallback([&route](const std::string& method, const wire::Call& call) {
    if (const auto to = route.client.lock()) pass_on(*to, method, call, [] {});
  });
  client.on_close([this, key = &client](const std::string&) {
    if (const auto found = routes_.find(key); found != routes_.end()) end(*found->second);
  });
  // Nothing is sent before the answer: if this were refused, the client would speak as a scheduler.
  const auto introduced = [this, &route](Json&, const std::optional<wire::RpcError>& error) {
    if (error || route.is_over) return end(route);
    route.is_ready = true;
    for (const auto& [method, call] : std::exchange(route.waiting, {})) send(route, method, call);
  };
  const auto opened = [introduced, params = relay_params(client, primary.endpoint.is_unix())](
                          wire::Connection& upstream) { upstream.call("standby.relay", params, introduced); };
  route.link.emplace(loop_, primary, wire::client_options(&route.to_client),
                     wire::Link::Events{opened, [this, &route](const std::string&) { end(route); }});
}

void Relay::send(Route& route, const std::string& method, const wire::Call& call) {
  pass_on(*route.link->connection(), method, call, [this, method, call] { orphaned_(method, call); });
}

void Relay::end(Route& route) {
  sweep_.start(Seconds{0});
  if (std::exchange(route.is_over, true)) return;
  if (wire::Connection* upstream = route.link->connection()) upstream->close("its client has gone");
  for (const auto& [method, call] : std::exchange(route.waiting, {})) orphaned_(method, call);
  if (const auto client = route.client.lock()) client->finish();
}

wire::Credentials relayed_credentials(const Json& params) {
  const auto role = required_member<std::string>(params, "role");
  wire::Credentials credentials{
      .address = required_member<std::string>(params, "address"),
      .local = required_member<bool>(params, "local"),
      .token = required_member<std::string>(params, "token"),
      .relayed = wire::Caller{
          required_member<std::string>(params, "user"),
          role == name_of(wire::Role::unprivileged) ? wire::Role::unprivileged : wire::parse_role(role)}};
  if (params.contains("certificate")) credentials.certificate = relayed_holder(params.at("certificate"));
  return credentials;
}

}  // namespace blomers::standby
