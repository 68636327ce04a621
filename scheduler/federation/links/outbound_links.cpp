#include "scheduler/federation/links/outbound_links.hpp"

#include <algorithm>

#include "core/json.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "scheduler/federation/negotiation/message_json.hpp"

namespace blomers::federation {
namespace {

constexpr std::size_t max_routes = 256;
constexpr std::size_t max_waiting = 256;
constexpr Seconds idle_timeout{90};

}  // namespace

OutboundLinks::OutboundLinks(wire::EventLoop& loop, const Clock& clock, const CertificateChains& chains,
                             Contact self, bool trust_sockets)
    : loop_(loop),
      clock_(clock),
      chains_(chains),
      self_(std::move(self)),
      trust_sockets_(trust_sockets),
      sweep_(loop, [this] { close_idle(); }) {}

void OutboundLinks::send(const Contact& to, const Message& message) {
  deliver(to, [text = dump_json(to_json(message))](wire::Connection* connection) {
    if (connection != nullptr) connection->notify_text("sites.message", text);
  });
}

void OutboundLinks::ask(const Contact& to, std::string method, const Json& params, Seconds timeout,
                        wire::OnAnswer on_answer) {
  deliver(to, [this, name = to.name, method = std::move(method), params, timeout,
               on_answer = std::move(on_answer)](wire::Connection* connection) {
    if (connection != nullptr) return connection->call(method, params, on_answer, timeout);
    loop_.post([name, on_answer] {
      Json nothing;
      on_answer(nothing, wire::RpcError(wire::Fault::unavailable, in_quotes(name) + " cannot be reached"));
    });
  });
}

void OutboundLinks::disconnect_all() {
  while (!routes_.empty()) disconnect_from(SiteId(routes_.begin()->first));
}

void OutboundLinks::disconnect_from(const SiteId& id) {
  const auto entry = routes_.extract(id);
  if (!entry) return;
  const std::shared_ptr<Route>& route = entry.mapped();
  for (const Delivery& delivery : std::exchange(route->waiting, {})) delivery(nullptr);
  // Deferred, since this may run within the callback of one of its calls.
  loop_.post([route] {
    for (const std::unique_ptr<wire::SingleCall>& call : route->calls) {
      if (call->connection() != nullptr) call->connection()->close("it is no longer needed");
    }
  });
}

void OutboundLinks::deliver(const Contact& to, Delivery delivery) {
  if (chains_.is_refused(to.id)) return delivery(nullptr);
  if (!routes_.contains(to.id)) {
    if (routes_.size() >= max_routes) {
      const auto idlest =
          std::ranges::min_element(routes_, {}, [](const auto& entry) { return entry.second->used; });
      disconnect_from(SiteId(idlest->first));
    }
    const auto route = routes_[to.id] =
        std::make_shared<Route>(Route{.site = to, .used = clock_.monotonic()});
    route->waiting.push_back(std::move(delivery));
    if (!sweep_.pending()) sweep_.start(idle_timeout);
    const bool nearby = trust_sockets_ && to.socket != self_.socket && wire::is_own_users_socket(to.socket);
    return nearby ? send_hello(*route, {wire::Endpoint::unix_socket(to.socket)})
                  : authenticate(*route, "it has no address");
  }
  Route& route = *routes_.at(to.id);
  route.used = clock_.monotonic();
  if (route.ready) return delivery(route.calls.back()->connection());
  if (route.waiting.size() >= max_waiting) return delivery(nullptr);
  route.waiting.push_back(std::move(delivery));
}

void OutboundLinks::send_hello(Route& route, wire::Target target) {
  const Json hello{{"version", protocol_version}, {"site", to_json(self_)}, {"to", route.site.id}};
  begin(route, std::move(target), "sites.hello", hello, [this](Route& connected, const Json&) {
    wire::Connection* connection = connected.calls.back()->connection();
    connected.ready = true;
    causes_.erase(connected.site.id);
    connection->on_close([this, id = connected.site.id](const std::string&) {
      const auto found = routes_.find(id);
      if (found != routes_.end() && found->second->ready &&
          found->second->calls.back()->connection() == nullptr)
        disconnect_from(id);
    });
    for (const Delivery& delivery : std::exchange(connected.waiting, {})) delivery(connection);
  });
}

void OutboundLinks::authenticate(Route& route, const std::string& cause_so_far) {
  wire::Endpoint endpoint;
  try {
    if (!route.site.address.empty())
      endpoint = wire::Endpoint::parse(route.site.address, wire::scheduler_port);
  } catch (const InputError& error) {
    return fail(route.site.id, error.what());
  }
  if (endpoint.host.empty()) return fail(route.site.id, cause_so_far);
  begin(route, {endpoint, tls::Context::pinned_to(route.site.id)}, "sites.enter",
        {{"passports", chains_.shown()}}, [this, endpoint](Route& admitted, const Json& admission) {
          admitted.calls.back()->connection()->close("it is no longer needed");
          send_hello(admitted, {endpoint, chains_.context_for(admitted.site.id, admission)});
        });
}

void OutboundLinks::begin(Route& route, wire::Target target, std::string method, const Json& params,
                          std::function<void(Route&, const Json&)> on_success) {
  const auto on_answer = [this, weak = std::weak_ptr(routes_.at(route.site.id)),
                          by_socket = target.endpoint.is_unix(), on_success = std::move(on_success)](
                             Json& result, const std::optional<wire::RpcError>& error) {
    const std::shared_ptr<Route> alive = weak.lock();
    const auto current = alive ? routes_.find(alive->site.id) : routes_.end();
    if (current == routes_.end() || current->second != alive) return;
    // The same path may be another site's socket on this machine.
    if (error) return by_socket ? authenticate(*alive, error->what()) : fail(alive->site.id, error->what());
    try {
      on_success(*alive, result);
    } catch (const Error& fault) {
      fail(alive->site.id, fault.what());
    }
  };
  route.calls.push_back(
      std::make_unique<wire::SingleCall>(loop_, std::move(target), std::move(method), params, on_answer));
}

void OutboundLinks::fail(const SiteId& id, const std::string& cause) {
  if (causes_.size() > max_routes) causes_.clear();
  if (std::exchange(causes_[id], cause) != cause)
    log::warning("cannot reach the site {}: {}", in_quotes(routes_.at(id)->site.name), cause);
  disconnect_from(id);
}

void OutboundLinks::close_idle() {
  std::vector<SiteId> idle;
  for (const auto& [id, route] : routes_) {
    if (clock_.monotonic() - route->used > idle_timeout) idle.push_back(id);
  }
  for (const SiteId& id : idle) disconnect_from(id);
  if (!routes_.empty()) sweep_.start(idle_timeout);
}

}  // namespace blomers::federation
